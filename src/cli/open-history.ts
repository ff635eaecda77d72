import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { Auditor } from '../audit/auditor.js';
import { followMove } from '../audit/records.js';
import { demoPast } from '../demo/past.js';
import { isInside } from '../hermes/profiles.js';
import { History } from '../history/history.js';
import { Spare } from '../history/spare.js';
import { readUptime } from '../platform/uptime.js';
import { ifReadable } from '../system/failure.js';
import { defaultHistoryFile } from '../system/operator-file.js';
import { UsageError } from '../system/usage-error.js';
import { NAME } from '../version.js';
import type { Settings } from './settings.js';
import { chooseRoots, type CommandName } from './target.js';

/** A server must not keep a scrape waiting while a report writes. */
const SERVER_PATIENCE_MS = 500;

export function openHistory(settings: Settings, command: CommandName, isTelling = false): Auditor {
  const history = historyOf(settings, command);
  return new Auditor(history, {
    spare: spareOf(settings, isTelling),
    readUptime,
    earlier: settings.demo ? demoPast() : undefined,
    // Only a child may follow a root's links, since a mount behind them can hang.
    onRoot(root) {
      const { path: given, realPath = given } = root;
      if (history.file !== undefined && isInside(realPath, withoutLinks(history.file))) forgo(history, given);
      if (root.isListed && chooseRoots(settings).some((one) => one.isNamed && one.path === given))
        history.transact((tables) => followMove(tables, root, (former) => !fs.existsSync(former)));
    },
  });
}

/** Only a process that tells anyone keeps files. Any other reads them, so that all agree while the history fails. */
function spareOf(settings: Settings, isTelling: boolean): Spare {
  const roots = chooseRoots(settings);
  const folder = path.join(withoutLinks(tmpdir()), `${NAME}-${process.geteuid?.() ?? 0}`);
  const isInHome = roots.some((root) => isInside(root.path, folder) || isInside(root.path, tmpdir()));
  if (settings.demo || !settings.history || isInHome) return new Spare();
  const key = JSON.stringify([settings['history.file'] ?? defaultHistoryFile(), roots]);
  return new Spare({ folder, key, isReadOnly: !isTelling });
}

function historyOf(settings: Settings, command: CommandName): History {
  if (settings.demo || !settings.history) return new History(undefined);
  const named = settings['history.file'];
  const file = named ?? defaultHistoryFile();
  const roots = chooseRoots(settings).map((root) => root.path);
  const holder = roots.find((root) => isInside(root, file) || isInside(root, withoutLinks(file)));
  if (holder === undefined) return new History(file, command === 'serve' ? SERVER_PATIENCE_MS : undefined);
  if (named) throw new UsageError(`the history ${file} ${wouldLieIn(holder)}; name another with --history.file`);
  return forgo(new History(undefined), holder);
}

const wouldLieIn = (root: string): string => `would lie inside the Hermes home ${root}, where nothing may be written`;

function forgo(history: History, root: string): History {
  const notice = `There is no history, as it ${wouldLieIn(root)}. --history.file names another place.`;
  return Object.assign(history, { file: undefined, notice });
}

function withoutLinks(file: string): string {
  return ifReadable(() => fs.realpathSync(file)) ?? path.join(withoutLinks(path.dirname(file)), path.basename(file));
}
