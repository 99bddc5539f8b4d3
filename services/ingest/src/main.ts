import { main } from '#platform';
import { ingest } from './service.js';

await main([ingest]);
