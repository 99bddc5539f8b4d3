import { main } from '#platform';
import { actions } from './service.js';

await main([actions]);
