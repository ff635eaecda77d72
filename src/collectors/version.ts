import { gitEvidence } from '../hermes/version/git.js';
import type { Reply } from '../hermes/version/github.js';
import {
  currentCode,
  INSTALL_METHODS,
  methodNotedInHome,
  readInstall,
  readRunningCode,
  type Install,
  type InstallMethod,
  type RunningCode,
} from '../hermes/version/install.js';
import {
  cacheEvidence,
  channelOf,
  isForCurrentCode,
  newestFirst,
  readUpdateChecks,
  type UpdateCheck,
} from '../hermes/version/update-cache.js';
import { bestEvidence, EVIDENCE_SOURCES, type Evidence } from '../hermes/version/evidence.js';
import type { UpstreamAnswer } from '../hermes/version/upstream.js';
import { ifReadable } from '../system/failure.js';
import { defineCollector, type CombineContext, type Fault } from './collector.js';

interface FoundInProfile {
  checks: UpdateCheck[];
  brokenCache: Fault | undefined;
  running: RunningCode | undefined;
}

export interface FoundInRoot {
  /** From the install's own folder, and so undefined where that cannot be seen. */
  installed: Install | undefined;
  method: InstallMethod;
  fromGit: Evidence | undefined;
}

const rootMetrics = {
  install_info: {
    help: 'Always 1; the labels describe the installed Hermes.',
    labels: { version: "Hermes's release, or `unknown`", method: INSTALL_METHODS },
  },
  commits_behind: { help: 'Commits that upstream has and the install lacks, by the freshest trustworthy evidence.' },
  update_available: { help: '1 if there is an update, also where its size is unknown.' },
  update_check_timestamp_seconds: { help: 'When that evidence was gathered.', labels: { source: EVIDENCE_SOURCES } },
};

export const version = defineCollector({
  name: 'version',
  summary: "The installed Hermes, and how far it is behind, from Hermes's update caches and a full clone's refs.",
  enabledByDefault: true,
  intervalSeconds: 0,
  uses: 'upstream',
  metrics: {},
  rootMetrics,
  collect({ profile }): FoundInProfile {
    const { checks, failure } = readUpdateChecks(profile.home);
    const brokenCache = failure && { reason: failure.reason, message: failure.message };
    return { checks, brokenCache, running: readRunningCode(profile.home) };
  },
  collectRoot({ target, memo }): FoundInRoot {
    const installed = ifReadable(() => readInstall(target, memo));
    return {
      installed,
      method: installed?.method ?? methodNotedInHome(target.root),
      fromGit: ifReadable(() => installed?.checkout && gitEvidence(installed.checkout, memo)),
    };
  },
  combine,
});

function combine(context: CombineContext<keyof typeof rootMetrics, FoundInProfile, FoundInRoot>): void {
  const { profiles, rootValue, input, now, emit, fail } = context;
  if (!rootValue) return;
  const { installed, method, fromGit } = rootValue;
  const facts = profiles.flatMap(({ value }) => value ?? []);
  const running = currentCode(facts, (fact) => fact.running, now);
  const checks = newestFirst(facts.flatMap((fact) => fact.checks));

  const release = installed?.version ?? running?.version ?? checks.find((check) => check.version)?.version;
  if (release ?? installed) emit(undefined, 'install_info', 1, { version: release ?? 'unknown', method });

  const currentChecks = checks.filter((check) => isForCurrentCode(check, installed, running));
  const channel = channelOf(installed, currentChecks);
  const { answer } = (input ?? {}) as Reply<UpstreamAnswer>;
  const candidates: (Evidence | undefined)[] = [
    ...currentChecks.map((check) => cacheEvidence(check, installed)),
    fromGit,
    answer && answer.commit === (installed?.commit ?? running?.commit) ? { source: 'upstream', ...answer } : undefined,
  ];
  const evidence = bestEvidence(
    candidates.flatMap((candidate) => (candidate?.channel === channel ? candidate : [])),
    now,
  );
  if (!evidence) {
    // A broken cache matters only where nothing else can answer.
    const fault = facts.find((fact) => fact.brokenCache)?.brokenCache;
    if (fault) fail(undefined, fault);
    return;
  }
  if (evidence.behind !== 'some') emit(undefined, 'commits_behind', evidence.behind);
  emit(undefined, 'update_available', evidence.behind !== 0);
  emit(undefined, 'update_check_timestamp_seconds', evidence.checkedAt, { source: evidence.source });
}
