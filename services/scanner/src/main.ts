import { main } from '#platform';
import { scanner } from './service.js';

await main([scanner]);
