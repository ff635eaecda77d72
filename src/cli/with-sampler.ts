import type { Logger } from 'pino';
import { launchDemo } from '../demo/launch.js';
import { Sampler } from '../sampling/sampler.js';
import { UsageError } from '../system/usage-error.js';
import type { Settings } from './settings.js';
import { chooseCollectors, chooseTarget } from './target.js';

/** What every command is given. */
export interface Invocation {
  settings: Settings;
  log: Logger;
  /** Rejects on SIGINT or SIGTERM. */
  interrupted: Promise<never>;
}

/** Starts the sampler, and the demo if asked for. However `use` ends, no child and no demo folder is left. */
export async function withSampler<T>(
  { settings, log, interrupted }: Invocation,
  { oneShot }: { oneShot: boolean },
  use: (sampler: Sampler, root: string) => Promise<T>,
): Promise<T> {
  const demo = settings.demo ? launchDemo() : undefined;
  const target = chooseTarget(settings, demo?.root);
  const sampler = new Sampler({
    target,
    collectors: chooseCollectors(settings, { oneShot }),
    intervalSeconds: oneShot ? 0 : settings['sample.interval'],
    timeoutSeconds: settings['sample.timeout'],
    log,
  });
  try {
    await Promise.race([demo?.ready, interrupted]);
    const fault = await Promise.race([sampler.start(), interrupted]);
    if (fault?.reason === 'missing')
      throw new UsageError(`${fault.message}; name another with --hermes.home, or try --demo`);
    if (fault?.reason === 'crashed') throw new UsageError(fault.message);
    return await Promise.race([use(sampler, target.root), interrupted]);
  } finally {
    await sampler.stop();
    await demo?.stop();
  }
}
