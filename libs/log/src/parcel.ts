/** What is known of a webhook besides its body. */
export interface Label {
  readonly forge: string;
  readonly event: string;
  readonly id: string;
  /** The headers that carry its request's trace. */
  readonly trace: Readonly<Record<string, string>>;
  /** For a body too large for a message, which is stored apart under this hash. */
  readonly bodyHash?: string;
}

export interface Packed {
  readonly label: Label;
  readonly body: Uint8Array;
}

const NEWLINE = 0x0a;

/** Several webhooks as one message: a line of JSON with each one's label and length, and then their bodies. */
export function pack(items: readonly Packed[]): Uint8Array {
  const contents = JSON.stringify(items.map(({ label, body }) => [label, body.length]));
  return Buffer.concat([Buffer.from(`${contents}\n`), ...items.map(({ body }) => body)]);
}

export function unpack(parcel: Uint8Array): Packed[] {
  let at = parcel.indexOf(NEWLINE) + 1;
  const contents = JSON.parse(new TextDecoder().decode(parcel.subarray(0, at))) as [Label, number][];
  return contents.map(([label, length]) => ({ label, body: parcel.subarray(at, (at += length)) }));
}
