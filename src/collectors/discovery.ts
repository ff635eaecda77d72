import { examineFolder, listRoot, type FolderFacts, type Listing } from '../hermes/profiles.js';
import { ifReadable } from '../system/failure.js';
import { defineCollector, type ProfileContext, type RootContext } from './collector.js';
import { pausedSince } from './pause.js';

export type RootFound = Listing & { pausedSince: number | undefined };
export type FolderFound = FolderFacts & { pausedSince: number | undefined };

/** Finding the profiles is run, timed and reported like a collector. It is always on, so it is not in the list. */
export const discovery = defineCollector({
  name: 'discovery',
  summary: 'The profiles of each root, and their pause files.',
  enabledByDefault: true,
  intervalSeconds: 0,
  metrics: {},
  collectRoot({ target, memo: knownIdentity, saveMemo, share }: RootContext<never, string, RootFound>) {
    const listing = listRoot(target.root, knownIdentity);
    saveMemo(listing.identity);
    share({ ...listing, pausedSince: ifReadable(() => pausedSince(target)) });
  },
  collect({ target, profile, memo: earlier, saveMemo, share }: ProfileContext<never, FolderFacts, FolderFound>) {
    const facts = examineFolder(profile, earlier);
    saveMemo(facts);
    share({ ...facts, pausedSince: ifReadable(() => pausedSince(target, profile)) });
  },
});
