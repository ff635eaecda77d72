import fs from 'node:fs';
import path from 'node:path';
import { commandLines, contextOf, type ProcessContext } from '../../platform/commands.js';
import { isFlocked, readFlocks } from '../../platform/linux/locks.js';
import { ifReadable } from '../../system/failure.js';
import { inodeKey, statIfPresent } from '../../system/files.js';
import { monotonicMs } from '../../system/time.js';
import { defaultRoot } from '../profiles.js';

/** Hermes refuses to maintain a store that another process holds. These are the signs that it is about to look. */

const PROGRAM = /^hermes(?:\.py)?$|^hermes_cli\.main$|(?:^|\/)hermes_cli\/main\.py$/;
const INTERPRETER = /^(?:python|pypy|node|(?:ba|da|z)?sh$)/i;
const MAINTENANCE = /^(?:doctor|sessions (?:optimize|optimize-storage|prune|repair|set-journal-mode))(?= |$)/;
/** The newest launcher is `python -I -c SCRIPT`. On macOS the script reads as many words, of which this is the last. */
const SCRIPT_END = /(?:main\(\)|alter_sys=True)\)(?:\s|\\012)*$/;
const SCRIPT_HOME = /\.get\('HERMES_HOME'\) or (['"])(.+?)\1/;
const TAKES_VALUE = ['-p', '--profile', '--run-module'];
const LOCK_SUFFIXES = ['.repair.lock', '.auto-maintenance.lock'];

/** A command starts half a second or more before it looks. A lock may give only milliseconds. */
const runningCommands = reusedFor(100, () =>
  commandLines('hermes').flatMap(({ pid, words }) => {
    const name = maintenanceCommand(words);
    if (!name) return [];
    const context = contextOf(pid);
    // The launcher's script has the home that it falls back on.
    if (context.environment) context.environment.HERMES_HOME ||= SCRIPT_HOME.exec(words.join(' '))?.[2];
    // One that has just ended shows no environment, and would seem to be for any root.
    return context.hasEnded ? [] : { pid, name, context };
  }),
);
const heldFlocks = reusedFor(10, readFlocks);

export interface Maintenance {
  /** A sentence that says what it is. */
  what: string;
  pid?: number;
}

/** Says what maintenance is under way on this store, if any. With no root, a command for any root counts. */
export function findMaintenance(store: string, root?: string): Maintenance | undefined {
  const command = runningCommands().find(({ context }) => root === undefined || mayActOn(context, root));
  if (command) return { what: `Hermes is running "${command.name}" as pid ${command.pid}`, pid: command.pid };
  const lock = LOCK_SUFFIXES.map((suffix) => store + suffix).find((file) => {
    const stats = ifReadable(() => statIfPresent(file));
    return stats && isFlocked(stats, heldFlocks());
  });
  return lock === undefined ? undefined : { what: `Hermes holds ${lock}` };
}

/** What Hermes was given, if this is Hermes. */
function argumentsOf(words: string[]): string[] | undefined {
  const isRunAt = (position: number): boolean => {
    const [runner = '', ...options] = words.slice(0, position);
    return position === 0 || (INTERPRETER.test(path.basename(runner)) && options.every((one) => one[0] === '-'));
  };
  const script = words.indexOf('-c') + 1;
  if (script > 0 && isRunAt(script) && /^py/i.test(path.basename(words[0] ?? ''))) {
    const end = Math.max(
      script,
      words.findIndex((word) => SCRIPT_END.test(word)),
    );
    if (words.slice(script, end + 1).some((word) => word.includes('hermes_cli.main'))) return words.slice(end + 1);
  }
  const position = words.findIndex((word) => PROGRAM.test(word) || PROGRAM.test(path.basename(word)));
  return position >= 0 && isRunAt(position) ? words.slice(position + 1) : undefined;
}

function maintenanceCommand(words: string[]): string | undefined {
  const own = argumentsOf(words) ?? [];
  const names = own.filter((word, at) => word[0] !== '-' && !TAKES_VALUE.includes(own[at - 1] ?? ''));
  // A word with a space in it is a prompt.
  return MAINTENANCE.exec(names.map((word) => word.replaceAll(' ', '_')).join(' '))?.[0];
}

/** True unless the process is known to work on another root. */
function mayActOn({ user, environment, folder, view }: ProcessContext, root: string): boolean {
  const ours = ifReadable(() => fs.statSync(root));
  if (!environment) return user === undefined || user === 0 || user === ours?.uid;
  const named = environment.HERMES_HOME?.trim();
  const absolute = named && !named.startsWith('~') ? path.resolve(folder ?? '/', named) : named;
  const theirRoot = defaultRoot({ ...environment, HERMES_HOME: absolute }, environment.HOME ?? '/');
  // A process in a container knows the root by another path.
  const theirs = ifReadable(() => ({ stats: statIfPresent(view + theirRoot) }));
  return !ours || !theirs || (theirs.stats !== undefined && inodeKey(theirs.stats) === inodeKey(ours));
}

function reusedFor<T>(milliseconds: number, read: () => T): () => T {
  let last: { value: T; at: number } | undefined;
  return () => {
    if (!last || monotonicMs() - last.at > milliseconds) last = { value: read(), at: monotonicMs() };
    return last.value;
  };
}
