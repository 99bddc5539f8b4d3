import type { Pulse, Service } from '#domain';
import type { CommandType } from './command-type.js';

/** Every service answers this. */
export function pingOf(owner: Service): CommandType<object, Pulse> {
  return { name: 'Ping', owner, senders: ['gateway'], authority: null, input: Object };
}
