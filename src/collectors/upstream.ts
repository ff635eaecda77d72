import { findOpenClaw } from '../hermes/openclaw.js';
import {
  ASK_EVERY_SECONDS,
  askIfDue,
  latestReleaseTag,
  type Reply,
  type UpstreamOptions,
} from '../hermes/version/github.js';
import { currentCode, readInstall, readRunningCode } from '../hermes/version/install.js';
import { isNewerOpenClaw, readOpenClawVersion } from '../hermes/version/openclaw.js';
import { channelOf, isForCurrentCode, readUpdateChecks } from '../hermes/version/update-cache.js';
import { askUpstream, type UpstreamAnswer } from '../hermes/version/upstream.js';
import { Failure } from '../system/failure.js';
import { MINUTE, nowSeconds } from '../system/time.js';
import { defineCollector, type Collector, type CombineContext, type Target } from './collector.js';

/** How soon an update on this host is noticed. GitHub is asked far less often. */
const LOOK_EVERY_SECONDS = 5 * MINUTE;

export const upstream = defineCollector({
  name: 'upstream',
  summary:
    'Asks GitHub how far the installed commit is behind, and hands the answer to `version`. Only `--upstream.check` turns it on.',
  enabledByDefault: false,
  intervalSeconds: ASK_EVERY_SECONDS,
  metrics: {},
  async collectRoot({ target, profiles, memo, runAgainIn }): Promise<Reply<UpstreamAnswer> | undefined> {
    runAgainIn(LOOK_EVERY_SECONDS);
    const install = readInstall(target, memo);
    // Only where nothing else names the commit, since a profile's mount may hang.
    const running = install?.commit
      ? undefined
      : currentCode(profiles, ({ home }) => readRunningCode(home), nowSeconds());
    const commit = install?.commit ?? running?.commit;
    if (!commit)
      throw new Failure(
        'missing',
        'neither an install nor a gateway names a commit to compare; set --hermes.install-dir',
      );

    const checks = readUpdateChecks(target.root).checks.filter((check) => isForCurrentCode(check, install, running));
    const channel = channelOf(install, checks);
    // GitHub does not say what any other channel has.
    if (channel !== 'main' && channel !== 'stable') return undefined;
    const reply = await askIfDue<UpstreamAnswer>(`${commit} ${channel}`, memo, (last) =>
      askUpstream(commit, last, upstreamOptions(target), channel),
    );
    if (reply.fault && !reply.answer) throw new Failure(reply.fault.reason, reply.fault.message);
    return reply;
  },
  // A throw would drop the earlier answer, which is still evidence.
  combine({ rootValue, fail }: CombineContext<never, never, Reply<UpstreamAnswer>>) {
    if (rootValue?.fault) fail(undefined, rootValue.fault);
  },
});

export const openclawRelease = defineCollector({
  name: 'openclaw_release',
  summary:
    "Asks GitHub for OpenClaw's latest release, where its version is known. Only `--upstream.check` turns it on.",
  enabledByDefault: false,
  intervalSeconds: ASK_EVERY_SECONDS,
  metrics: {},
  hostMetrics: {
    openclaw_update_available: { help: "1 if OpenClaw's latest release is newer than the version on this host." },
  },
  async collectHost({ target, emit, memo, runAgainIn }) {
    runAgainIn(LOOK_EVERY_SECONDS);
    const folder = findOpenClaw(target.openclawFolders);
    const version = folder && readOpenClawVersion(folder);
    if (!version) return;
    const { answer: latest = '', fault } = await askIfDue('latest', memo, () =>
      latestReleaseTag('openclaw/openclaw', upstreamOptions(target)),
    );
    if (fault) throw new Failure(fault.reason, fault.message);
    const isNewer = isNewerOpenClaw(latest, version);
    if (isNewer === undefined) throw new Failure('upstream', "the tag of OpenClaw's latest release is not a version");
    emit('openclaw_update_available', isNewer);
  },
});

function upstreamOptions(target: Target): UpstreamOptions {
  return { ...target.upstream, timeoutMs: target.workLimitMs };
}

/** These use the network, so no flag but `--upstream.check` turns them on. */
export const UPSTREAM_COLLECTORS: Collector[] = [upstream, openclawRelease];
