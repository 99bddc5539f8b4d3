import { main } from '#platform';
import { notifier } from './service.js';

await main([notifier]);
