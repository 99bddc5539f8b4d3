/** The start of a body, which may have no end. The rest is not read. */
export async function readUpTo(
  body: AsyncIterable<Uint8Array> | null,
  maxBytes: number,
): Promise<{ text: string; isWhole: boolean }> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body ?? []) {
    chunks.push(chunk);
    if ((bytes += chunk.length) > maxBytes) break;
  }
  return { text: Buffer.concat(chunks, Math.min(bytes, maxBytes)).toString(), isWhole: bytes <= maxBytes };
}
