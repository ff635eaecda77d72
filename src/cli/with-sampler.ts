import { crc32 } from 'node:zlib';
import { packMemos, restoreMemos } from '../audit/memos.js';
import type { Auditor } from '../audit/auditor.js';
import { integrity } from '../collectors/integrity.js';
import { launchDemo } from '../demo/launch.js';
import { logChanges } from './log-changes.js';
import { systemClock } from '../sampling/clock.js';
import { CHILD_PROGRAM, forkChild } from '../sampling/fork.js';
import { Sampler } from '../sampling/sampler.js';
import type { Snapshot } from '../sampling/snapshot.js';
import type { KeptFor } from '../system/memo.js';
import { UsageError } from '../system/usage-error.js';
import type { Logger } from './log.js';
import type { Settings } from './settings.js';
import { chooseCollectors, chooseTargets, type CommandName } from './target.js';

/** What every command is given. */
export interface Invocation {
  settings: Settings;
  log: Logger;
  /** Rejects on SIGINT or SIGTERM. */
  interrupted: Promise<never>;
  /** Aborts on the same signals. */
  signal: AbortSignal;
}

interface SamplerUse {
  command: CommandName;
  auditor: Auditor;
  ignorePause?: boolean;
  /** A notifier must live to tell that the only home is gone. */
  allowsMissing?: boolean;
}

/** Which memos of an earlier command each may take. `notify` is run each minute, and so does slow work as seldom as a server. */
const TAKES_MEMOS: Record<CommandName, KeptFor[]> = {
  serve: [],
  once: [],
  report: ['report'],
  notify: ['report', 'notify'],
};

/** Starts the sampler, and the demo if asked for. However `use` ends, no child and no demo folder is left. */
export async function withSampler<T>(
  { settings, log, interrupted }: Invocation,
  { command, auditor, ignorePause = false, allowsMissing }: SamplerUse,
  use: (sampler: Sampler, homes: string[]) => Promise<T>,
): Promise<T> {
  const oneShot = command !== 'serve';
  const demo = settings.demo ? launchDemo() : undefined;
  const targets = chooseTargets(settings, { demoRoot: demo?.root, ignorePause, command });
  const format = `${process.version} ${crc32(CHILD_PROGRAM)}`;
  const sampler = new Sampler({
    targets,
    collectors: chooseCollectors(settings, command),
    recall: (root, sources) =>
      restoreMemos(root, sources, auditor.recall(root), { format, takes: TAKES_MEMOS[command] }),
    hostname: settings.hostname,
    isOneShot: oneShot,
    intervalSeconds: oneShot ? 0 : settings['sample.interval'],
    timeoutSeconds: settings['sample.timeout'],
    clock: systemClock,
    startChild: (options) => forkChild(options, oneShot),
    onSnapshot: logChanges(log),
  });
  try {
    await Promise.race([demo?.ready, interrupted]);
    await Promise.race([refuseBadRoots(sampler, allowsMissing), interrupted]);
    const homes = targets.map(({ root }) => root);
    const result = await Promise.race([use(sampler, homes), interrupted]);
    const listed = sampler.roots.filter(({ state }) => TAKES_MEMOS[command].length > 0 && state.isListed);
    auditor.keep(listed.map(({ state, allSources }) => [state, packMemos(state, allSources, format)]));
    return result;
  } finally {
    await sampler.stop();
    await demo?.stop();
  }
}

/** One missing root among several is a finding. With none to look at, the operator has most likely mistyped. */
async function refuseBadRoots(sampler: Sampler, allowsMissing = false): Promise<void> {
  const roots = await sampler.start();
  const messages = [...new Set(roots.map(({ fault }) => fault?.message))].join('; ');
  if (!allowsMissing && roots.every(({ fault }) => fault?.reason === 'missing'))
    throw new UsageError(`${messages}; name another with --hermes.home, or try --demo`);
  if (roots.every(({ fault }) => fault?.reason === 'crashed')) throw new UsageError(messages);
  for (const root of roots) {
    const same = roots.find((other) => other !== root && root.identity && other.identity === root.identity);
    if (same) throw new UsageError(`${root.path} and ${same.path} are the same folder; name it once`);
  }
}

/** One sample of everything, for the commands that then exit. */
export async function sampleOnce(sampler: Sampler): Promise<Snapshot> {
  await sampler.sample();
  // Damage that this sample met may have withdrawn a verdict.
  if (sampler.collectors.includes(integrity) && sampler.hasWorkDue([integrity])) await sampler.sample([integrity]);
  return sampler.snapshot();
}
