import { main } from '#platform';
import { recovery } from './service.js';

await main([recovery]);
