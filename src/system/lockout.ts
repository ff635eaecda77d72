import fs, { type Stats } from 'node:fs';
import { dirname } from 'node:path';

/**
 * Says what to fix where the owner of a home, and so Hermes, may not read a path either. The usual cause is a
 * `hermes` command run as root, which leaves root's files behind.
 */
export function describeLockout(home: string, deniedPath: string): string | undefined {
  const owner = visibleStats(home)?.uid;
  const [path, stats] = deepestVisible(deniedPath);
  if (owner === undefined || !stats || mayRead(owner, stats)) return undefined;
  const mode = (stats.mode & 0o777).toString(8).padStart(3, '0');
  const [cause, remedy] =
    stats.uid === owner
      ? [`has mode ${mode}`, 'let its owner read it with chmod']
      : [`belongs to uid ${stats.uid} with mode ${mode}`, `give it to uid ${owner} with chown`];
  return `${path} ${cause}, so Hermes (uid ${owner}) is locked out of it too; ${remedy}`;
}

/** The path itself, or the folder above it that may not be entered. */
function deepestVisible(path: string): [string, Stats | undefined] {
  const stats = visibleStats(path);
  return stats || dirname(path) === path ? [path, stats] : deepestVisible(dirname(path));
}

function visibleStats(path: string): Stats | undefined {
  try {
    return fs.statSync(path);
  } catch {
    return undefined;
  }
}

/** Another user's groups are unknown, so a file that its group may read counts as readable. */
function mayRead(user: number, stats: Stats): boolean {
  const needed = stats.isDirectory() ? 0o5 : 0o4;
  const allows = (shift: number): boolean => ((stats.mode >> shift) & needed) === needed;
  if (user === 0) return true;
  if (user === stats.uid) return allows(6);
  const mayBeInGroup = user !== process.geteuid?.() || process.getgroups?.().includes(stats.gid) === true;
  return allows(0) || (mayBeInGroup && allows(3));
}
