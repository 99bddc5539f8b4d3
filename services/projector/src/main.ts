import { main } from '#platform';
import { projector } from './service.js';

await main([projector]);
