import { main } from '#platform';
import { runs } from './service.js';

await main([runs]);
