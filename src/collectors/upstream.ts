import { findInstallFolder, readInstall } from '../hermes/version/install.js';
import { askUpstream, RateLimited, type UpstreamAnswer } from '../hermes/version/upstream.js';
import { Failure } from '../system/failure.js';
import { DAY, HOUR } from '../system/time.js';
import { defineCollector, type RootContext } from './collector.js';

const INTERVAL_SECONDS = 6 * HOUR;

export const upstream = defineCollector({
  name: 'upstream',
  summary:
    'Asks GitHub how far the installed commit is behind, and hands the answer to `version`. Only `--upstream.check` turns it on.',
  enabledByDefault: false,
  intervalSeconds: INTERVAL_SECONDS,
  metrics: {},
  async collectRoot({ target, memo, saveMemo, runAgainIn }: RootContext<never, UpstreamAnswer>) {
    const folder = findInstallFolder(target.installFolders);
    const commit = folder && readInstall(folder, target.root).commit;
    if (!commit) throw new Failure('missing', 'found no installed commit to compare; set --hermes.install-dir');

    // Other collectors try again soon after a failure. This one must not, whatever happens.
    runAgainIn(INTERVAL_SECONDS);
    try {
      saveMemo(await askUpstream(commit, memo, target.upstream));
    } catch (error) {
      if (error instanceof RateLimited) runAgainIn(Math.min(DAY, Math.max(INTERVAL_SECONDS, error.waitSeconds)));
      throw error;
    }
  },
});
