/** Gives up waiting for a reading. The reading itself goes on. */
export function inTime<Value>(reading: Promise<Value>, withinMs: number): Promise<Value> {
  const late = Promise.withResolvers<never>();
  const timer = setTimeout(() => late.reject(new Error(`No answer came within ${withinMs / 1000} s.`)), withinMs);
  return Promise.race([reading, late.promise]).finally(() => clearTimeout(timer));
}
