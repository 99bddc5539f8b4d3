import { main } from '#platform';
import { verifier } from './service.js';

await main([verifier]);
