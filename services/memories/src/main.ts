import { main } from '#platform';
import { memories } from './service.js';

await main([memories]);
