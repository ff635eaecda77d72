import { isDeepStrictEqual } from 'node:util';
import { compressionEnabled, mainModel, modelUses, needsEnvironment, readConfig } from '../hermes/config.js';
import { readJobs } from '../hermes/cron/jobs.js';
import { readYamlFile } from '../hermes/formats.js';
import { findInstallFolder, latestConfigVersion } from '../hermes/version/install.js';
import { toFailure } from '../system/failure.js';
import { PAST, type Memo } from '../system/memo.js';
import { nowSeconds } from '../system/time.js';
import { asNumber } from '../system/values.js';
import { defineCollector, type Labels } from './collector.js';

declare module './collector.js' {
  interface Notes {
    whyConfigIsInvalid?: string;
    earlierModel?: string;
  }
}

export const config = defineCollector({
  name: 'config',
  summary: 'A few keys of `config.yaml`. A value that holds `${NAME}` is unknown, since only Hermes can fill it in.',
  enabledByDefault: true,
  intervalSeconds: 0,
  metrics: {
    config_version: { help: 'The _config_version of config.yaml.' },
    config_repeated_key_line: {
      help: 'The line of config.yaml at which a key is first given twice. Absent where none is.',
      onlyOnFault: true,
    },
    config_invalid: { help: '1 if config.yaml does not parse. Absent where it does.', onlyOnFault: true },
    compression_enabled: { help: '1 if Hermes compacts long conversations.' },
    model_info: {
      help: "Always 1; the labels give the profile's main model.",
      labels: { model: "the model's id", provider: "the provider's id, `auto` where none is set, or `unknown`" },
    },
    model_change_timestamp_seconds: {
      help: 'When the main model or its provider was last seen to have changed. Absent where neither has.',
      onlyOnFault: true,
    },
    retired_model_references: {
      help: 'Uses of a retired model in the config or in a cron job that will fire.',
      labels: { model: 'each id given to `--retired-models`' },
    },
  },
  rootMetrics: {
    config_latest_version: { help: 'The config version that the installed Hermes writes.' },
  },
  collect: {
    syntax({ profile: { home }, emit, note }) {
      try {
        readYamlFile(`${home}/config.yaml`);
      } catch (error) {
        const { reason, message } = toFailure(error);
        // The part that reads the settings reports any other failure.
        if (reason !== 'invalid') return;
        emit('config_invalid', 1);
        note({ whyConfigIsInvalid: message });
      }
    },

    settings({ profile: { home }, target, emit, note, memo }) {
      const settings = readConfig(home, target.managedConfig);
      emit('config_version', asNumber(settings._config_version));
      emit('config_repeated_key_line', readYamlFile(`${home}/config.yaml`)?.repeatedKeyLine);
      emit('compression_enabled', compressionEnabled(settings));
      const { model, provider = 'auto' } = mainModel(settings);
      if (!model || needsEnvironment(model)) return;
      const choice = { model, provider: needsEnvironment(provider) ? 'unknown' : provider };
      emit('model_info', 1, choice);
      const { change } = noteChoice(memo(PAST), choice);
      emit('model_change_timestamp_seconds', change?.at);
      if (change) note({ earlierModel: `${change.was.model} (${change.was.provider})` });
    },
    retiredModels({ profile: { home }, target: { managedConfig, retiredModels }, emit }) {
      if (retiredModels.length === 0) return;
      const jobModels = readJobs(home).flatMap((job) => (job.isEnabled && job.model) || []);
      const uses = [...modelUses(readConfig(home, managedConfig)), ...jobModels];
      for (const retired of retiredModels)
        emit('retired_model_references', uses.filter((use) => isSameModel(use, retired)).length, { model: retired });
    },
  },
  collectRoot({ target, emit }) {
    const folder = findInstallFolder(target.installFolders);
    if (folder !== undefined) emit('config_latest_version', latestConfigVersion(folder));
  },
});

/** Plain JSON, as the history holds it. */
interface KnownChoice {
  choice: Labels;
  change?: { at: number; was: Labels };
}

function noteChoice({ value: known, save }: Memo<KnownChoice>, choice: Labels): KnownChoice {
  if (known && isDeepStrictEqual(known.choice, choice)) return known;
  return save({ choice, change: known && { at: nowSeconds(), was: known.choice } });
}

/** A bare id on the list also matches that id behind a vendor's prefix. */
function isSameModel(use: string, retired: string): boolean {
  return `/${use.toLowerCase()}`.endsWith(`/${retired.toLowerCase()}`);
}
