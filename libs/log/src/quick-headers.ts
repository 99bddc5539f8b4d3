import type { JsMsg } from '@nats-io/jetstream';

const decoder = new TextDecoder();

/**
 * Reads single headers from the bytes that came, where the client would first take them all apart, in quadratic time.
 * It has no public way to those bytes, so what this gives is a guess: believe it only after checking a hash of it.
 */
export function guessedHeaders(message: JsMsg): (name: string) => string {
  const frame = (message as { msg?: { _rdata?: Uint8Array } }).msg?._rdata;
  const text = frame ? decoder.decode(frame.subarray(0, frame.length - message.data.length)) : '';
  return (name) => {
    const at = text.indexOf(`\n${name}: `);
    return at < 0 ? '' : text.slice(at + name.length + 3, text.indexOf('\r', at));
  };
}
