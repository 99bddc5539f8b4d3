import { type Operation, request } from '../api/request.js';
import type { Connection } from '../api/use-pages.js';

interface Piece extends Pick<Connection<never>, 'pageInfo'> {
  readonly text: string;
  readonly mediaType: string;
}

export function download(name: string, parts: string[], type = 'text/plain'): void {
  const href = URL.createObjectURL(new Blob(parts, { type }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  // The browser reads it after the click has returned.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** For an export that takes `$after`, and names its field `piece`. Nothing is saved unless all of it came. */
export async function downloadPieces<Variables extends { after?: string | null }>(
  name: string,
  operation: Operation<{ piece: Piece }, Variables>,
  variables: NoInfer<Variables>,
): Promise<void> {
  const parts: string[] = [];
  for (let after: string | null = null; ;) {
    const { text, mediaType, pageInfo }: Piece = (await request(operation, { ...variables, after })).piece;
    parts.push(text);
    if (!pageInfo.hasNextPage) return download(name, parts, mediaType);
    after = pageInfo.endCursor;
  }
}
