import { Ctx, EventPattern, MessagePattern, Payload } from '@nestjs/microservices';
import type { DescMessage } from '#events';
import type { CommandType } from './command-type.js';
import { DELIVERY_PATTERN } from './deliveries.js';
import { eventSubject } from './layout.js';

export const TIMER_PREFIX = 'timer.';

/** The handler gets the event and its `StoredEvent`, at least once and in no set order. */
export function OnEvent(...schemas: DescMessage[]): MethodDecorator {
  return handler(EventPattern(schemas.map(({ name }) => eventPattern(name))));
}

/** The handler gets a `Delivery`, at least once. */
export function OnDelivery(): MethodDecorator {
  return handler(EventPattern<string[]>([DELIVERY_PATTERN]));
}

/** The handler gets the id that the timer was set with, at least once. */
export function OnTimer(name: string): MethodDecorator {
  return handler(EventPattern<string[]>([`${TIMER_PREFIX}${name}`]));
}

/** The handler gets the validated input and a `CommandContext`, and returns the reply. */
export function OnCommand(type: CommandType): MethodDecorator {
  return handler(MessagePattern(type.name, { type }));
}

/** An event's name is unique across aggregates. */
export function eventPattern(name: string): string {
  return eventSubject('*', '*', name);
}

/** Without these two, Nest passes a handler its payload alone. */
function handler(pattern: MethodDecorator): MethodDecorator {
  return (target, method, descriptor) => {
    Payload()(target, method, 0);
    Ctx()(target, method, 1);
    return pattern(target, method, descriptor);
  };
}
