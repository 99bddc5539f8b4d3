export { Config, CONSOLE_DIR, readConfig, TOOLS_DIR } from './config.js';
export { FrontDoor, urlOf } from './front-door.js';
export { host, main, provisionBus, stopSignal } from './host.js';
export { Readiness } from './readiness.js';
export { type Listener, type ServiceDefinition, startService } from './service.js';
