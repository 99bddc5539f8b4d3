import { main } from '#platform';
import { cases } from './service.js';

await main([cases]);
