import { main } from '#platform';
import { gateway } from './service.js';

await main([gateway]);
