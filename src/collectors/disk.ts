import fs from 'node:fs';
import { continueWalk, HOME_PARTS, startWalk, type HomeWalk } from '../hermes/disk.js';
import { storePath } from '../hermes/profiles.js';
import { isFull, readSpace } from '../system/disk-usage.js';
import { ifReadable } from '../system/failure.js';
import { entryExists } from '../system/files.js';
import { MINUTE, nowSeconds } from '../system/time.js';
import { defineCollector, type ProfileContext } from './collector.js';

const WALK_INTERVAL = 15 * MINUTE;
/** Other background work shares the process, and runs between turns. */
const TURN_MS = 100;

const device = "the file system's device number";
const metrics = {
  home_part_bytes: {
    help: "Disk used by a part of the profile's folder, as du counts it. Absent for a part that could not be counted in full.",
    labels: { part: HOME_PARTS },
  },
  filesystem_free_bytes: {
    help: "Space left, for users other than root, on the file system that holds the profile's store.",
    labels: { device },
  },
  filesystem_size_bytes: { help: "Size of the file system that holds the profile's store.", labels: { device } },
  filesystem_full: {
    help: '1 while it has less than 1 MiB free. Absent otherwise.',
    labels: { device },
    onlyOnFault: true,
  },
} as const;
type Metric = keyof typeof metrics;

export const disk = defineCollector({
  name: 'disk',
  summary: "Each profile's bytes by part, and its file system's free space, which is read every minute.",
  enabledByDefault: true,
  intervalSeconds: WALK_INTERVAL,
  metrics,
  collect: { space: collectSpace, parts: collectParts },
});

function collectSpace({ profile, emit, runAgainIn }: ProfileContext<Metric>): void {
  runAgainIn(MINUTE);
  // The store may be a link to another disk. If that is broken, the `store` collector says so.
  const path = entryExists(storePath(profile)) ? storePath(profile) : profile.home;
  const stats = ifReadable(() => fs.statSync(path));
  if (!stats) return;
  const space = readSpace(path);
  const labels = { device: String(stats.dev) };
  emit('filesystem_free_bytes', space?.freeBytes, labels);
  emit('filesystem_size_bytes', space?.sizeBytes, labels);
  if (isFull(space)) emit('filesystem_full', 1, labels);
}

function collectParts({ profile, target, memo, emit, dateBack, continueLater }: ProfileContext<Metric>): void {
  const known = memo<{ walk: HomeWalk; at: number }>('walk', 'notify');
  const key = target.installFolders.join();
  const { walk, at } = known.reuse(key, WALK_INTERVAL, () => ({
    walk: startWalk(profile.home, profile.name === 'default', target.installFolders, target.workLimitMs),
    at: nowSeconds(),
  }));
  if (walk.remaining.length > 0) {
    known.save({ walk, at }, key, at);
    if (!continueWalk(walk, TURN_MS)) return continueLater();
    walk.skip.clear();
  }
  for (const [part, bytes] of walk.finished) emit('home_part_bytes', bytes, { part });
  dateBack(at);
}
