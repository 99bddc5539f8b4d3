import { main } from '#platform';
import { approvals } from './service.js';

await main([approvals]);
