import { readJsonFile } from '../hermes/formats.js';
import type { Profile } from '../hermes/profiles.js';
import { bestEvidence, EVIDENCE_SOURCES, type Evidence } from '../hermes/version/evidence.js';
import { gitEvidence } from '../hermes/version/git.js';
import {
  asVersion,
  findInstallFolder,
  INSTALL_METHODS,
  methodNotedInHome,
  readInstall,
} from '../hermes/version/install.js';
import { cacheEvidence, readUpdateChecks } from '../hermes/version/update-cache.js';
import type { UpstreamAnswer } from '../hermes/version/upstream.js';
import { ifReadable } from '../system/failure.js';
import { nowSeconds } from '../system/time.js';
import { asMapping } from '../system/values.js';
import { defineCollector } from './collector.js';

export const version = defineCollector({
  name: 'version',
  summary: "The installed Hermes, and how far it is behind, from Hermes's update caches and a full clone's refs.",
  enabledByDefault: true,
  intervalSeconds: 0,
  uses: 'upstream',
  metrics: {},
  rootMetrics: {
    install_info: {
      help: 'Always 1; the labels describe the installed Hermes.',
      labels: { version: "Hermes's release, or `unknown`", method: INSTALL_METHODS },
    },
    commits_behind: { help: 'Commits that upstream has and the install lacks, by the freshest trustworthy evidence.' },
    update_available: { help: '1 if there is an update, also where its size is unknown.' },
    update_check_timestamp_seconds: { help: 'When that evidence was gathered.', labels: { source: EVIDENCE_SOURCES } },
  },
  collectRoot({ target, profiles, emit }) {
    const folder = findInstallFolder(target.installFolders);
    const install = folder === undefined ? undefined : ifReadable(() => readInstall(folder, target.root));
    const { checks, failure } = readUpdateChecks(profiles);

    const release = install?.version ?? runningVersion(profiles) ?? checks.find((check) => check.version)?.version;
    if (release ?? install) {
      emit('install_info', 1, {
        version: release ?? 'unknown',
        method: install?.method ?? methodNotedInHome(target.root),
      });
    }

    const answer = undefined as UpstreamAnswer | undefined;
    const candidates: (Evidence | undefined)[] = [
      ...checks.map((check) => cacheEvidence(check, install)),
      ifReadable(() => install?.checkout && gitEvidence(install.checkout)),
      answer && answer.commit === install?.commit ? { source: 'upstream', ...answer } : undefined,
    ];
    const evidence = bestEvidence(
      candidates.filter((candidate) => candidate !== undefined),
      nowSeconds(),
    );
    if (!evidence) {
      // A broken cache matters only where nothing else can answer.
      if (failure) throw failure;
      return;
    }
    if (evidence.behind !== 'some') emit('commits_behind', evidence.behind);
    emit('update_available', evidence.behind !== 0);
    emit('update_check_timestamp_seconds', evidence.checkedAt, { source: evidence.source });
  },
});

/** Where only the data volume is mounted, the last gateway to report says what is installed. */
function runningVersion(profiles: Profile[]): string | undefined {
  return profiles
    .flatMap(({ home }) => ifReadable(() => readJsonFile(`${home}/gateway_state.json`)) ?? [])
    .sort((a, b) => b.writtenAt - a.writtenAt)
    .map(({ value }) => asVersion(asMapping(value).code_version))
    .find(Boolean);
}
