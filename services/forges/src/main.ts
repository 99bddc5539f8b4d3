import { main } from '#platform';
import { forges } from './service.js';

await main([forges]);
