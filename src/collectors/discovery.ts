import { examineFolder, listRoot, type FolderFacts, type Listing } from '../hermes/profiles.js';
import { ifReadable } from '../system/failure.js';
import { defineCollector } from './collector.js';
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
  collectRoot({ target, memo }): RootFound {
    const identity = memo<string>('identity');
    const listing = listRoot(target.root, identity.value);
    identity.save(listing.identity);
    return { ...listing, pausedSince: ifReadable(() => pausedSince(target)) };
  },
  collect({ target, profile, memo }): FolderFound {
    const earlier = memo<FolderFacts>('folder');
    const facts = earlier.save(examineFolder(profile, earlier.value));
    return { ...facts, pausedSince: ifReadable(() => pausedSince(target, profile)) };
  },
});
