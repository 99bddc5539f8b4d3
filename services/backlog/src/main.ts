import { main } from '#platform';
import { backlog } from './service.js';

await main([backlog]);
