import { SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { type Destination, Page } from './page.js';
import { Empty } from './states.js';
import { words } from './words.js';

/** The page of something that the address names, and the API does not give. */
export function NoSuch({ thing, parent }: { readonly thing: string; readonly parent: Destination }): ReactNode {
  return (
    <Page title={words(thing)} parent={parent}>
      <Empty icon={SearchX} title={`There is no such ${thing}`}>
        Or it is outside your teams' repositories.
      </Empty>
    </Page>
  );
}
