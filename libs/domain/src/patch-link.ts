/** What `forges` signs to let anyone read a patch. Both ids are in events, so they alone are no secret. */
export function patchLinkParts(runId: string, diffBlob: string): string[] {
  return ['patch link', runId, diffBlob];
}
