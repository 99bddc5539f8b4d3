import { enableCompileCache } from 'node:module';
import { HOME_DIR } from './places.js';

// Only modules loaded after this call are cached, hence the dynamic import.
enableCompileCache(`${HOME_DIR}/compile-cache`);
await import('./main.js');
