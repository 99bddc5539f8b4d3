import { main } from '#platform';
import { triggers } from './service.js';

await main([triggers]);
