import { main } from '#platform';
import { settings } from './service.js';

await main([settings]);
