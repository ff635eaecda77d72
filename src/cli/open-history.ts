import fs from 'node:fs';
import path from 'node:path';
import { Keeper } from '../audit/remember.js';
import { inventHistory } from '../demo/past.js';
import { isInside } from '../hermes/profiles.js';
import { History } from '../history/history.js';
import { ifReadable } from '../system/failure.js';
import { defaultHistoryFile } from '../system/operator-file.js';
import { UsageError } from '../system/usage-error.js';
import type { Settings } from './settings.js';
import { chooseRoots, type CommandName } from './target.js';

/** A server must not keep a scrape waiting while a report writes. */
const SERVER_PATIENCE_MS = 500;

export function openHistory(settings: Settings, command: CommandName): Keeper {
  return new Keeper(historyOf(settings, command), settings.demo ? inventHistory : undefined);
}

function historyOf(settings: Settings, command: CommandName): History {
  if (settings.demo || !settings.history) return new History(undefined);
  const named = settings['history.file'];
  const file = named ?? defaultHistoryFile();
  const roots = chooseRoots(settings).map((root) => root.path);
  // A root that is a link is known by its target. Only the link itself is read, since a mount behind it may hang.
  const targetOf = (root: string): string =>
    path.resolve(path.dirname(root), ifReadable(() => fs.readlinkSync(root)) ?? root);
  const holder = roots.find((root) =>
    [root, targetOf(root)].some((one) => isInside(one, file) || isInside(one, withoutLinks(file))),
  );
  if (holder === undefined) return new History(file, command === 'serve' ? SERVER_PATIENCE_MS : undefined);
  const problem = `would lie inside the Hermes home ${holder}, where nothing may be written`;
  if (named) throw new UsageError(`the history ${file} ${problem}; name another with --history.file`);
  return Object.assign(new History(undefined), {
    notice: `There is no history, as it ${problem}. --history.file names another place.`,
  });
}

function withoutLinks(file: string): string {
  return ifReadable(() => fs.realpathSync(file)) ?? path.join(withoutLinks(path.dirname(file)), path.basename(file));
}
