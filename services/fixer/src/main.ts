import { main } from '#platform';
import { fixer } from './service.js';

await main([fixer]);
