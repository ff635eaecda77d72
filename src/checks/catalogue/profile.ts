import { DAY } from '../../system/time.js';
import {
  action,
  age,
  command,
  current,
  detail,
  figure,
  HERMES,
  HOME,
  label,
  metric,
  peak,
  text,
  threshold,
  value,
  when,
  type Area,
} from './language/define.js';
import { RESTART } from './steps.js';

const nearlyFull = threshold('memory-percent', 'percent', 90, 'A memory file that is fuller warns.');
const skillsLeft = threshold('skills-left', 'ratio', 0.5, 'A profile that is down to this share of its skills warns.');
const enoughSkills = threshold(
  'skills-dropped-min',
  'count',
  10,
  'A loss of skills warns only in a profile that had at least this many.',
);

const memoryLeft = threshold(
  'memory-left',
  'ratio',
  0.2,
  'A memory file that is down to this share of its text warns.',
);
const enoughMemory = threshold(
  'memory-emptied-min',
  'count',
  150,
  'A loss of memory warns only in a file that had at least this many characters.',
);
const latelyChanged = threshold('model-changed', 'seconds', DAY, 'A change of model is noted for this long.');

const memoryFile = when({ file: 'user' }, 'USER.md', 'MEMORY.md');
const characters = current('memory_characters');
const mostCharacters = peak(characters, '1d');
const changedAt = current('model_change_timestamp_seconds');
const model = current('model_info');
const skills = current('skills');
const mostSkills = peak(skills, '1d');
const latestConfig = current('config_latest_version');

export const profile: Area = {
  name: 'profile',
  title: 'Memory, config and skills',
  file: 'agent',
  checks: [
    {
      alert: 'HermesMemoryNearlyFull',
      summary: 'A memory file is nearly full, and Hermes will refuse new facts.',
      measure: ['Used', 'percent'],
      levels: [{ severity: 'warning', hold: '15m', when: metric('memory_used_percent').above(nearlyFull) }],
      says: text`${memoryFile} holds ${figure(metric('memory_characters'), 'count')} of ${figure(metric('memory_limit_characters'), 'count')} characters (${value('percent')}).`,
      worsens: { limit: 100 },
      next: text`Ask the agent to merge old entries, or raise the limit with ${action`${HERMES} config set memory.${label('file')}_char_limit NUMBER`}.`,
      runbook: [
        '`MEMORY.md` and `USER.md`, under `memories/`, each have a limit of their own. Hermes refuses a fact that does not fit, so writes fail well before 100%. Both files go into every prompt.',
      ],
    },
    {
      alert: 'HermesMemoryEmptied',
      summary: 'A memory file has been all but emptied.',
      measure: ['Text left', 'ratio'],
      levels: [
        {
          severity: 'warning',
          hold: '15m',
          when: characters.over(mostCharacters.atLeast(enoughMemory)).atMost(memoryLeft),
        },
      ],
      says: text`${memoryFile} is down to ${figure(characters, 'count')} characters, from ${figure(mostCharacters, 'count')}.`,
      isEvent: true,
      next: text`Unless that was meant, look for a copy with ${command`ls -lt ${HOME}/memories ${HOME}/backups`}. A chat that began before the loss still has the old text in its prompt, so ask the agent there to write it back.`,
      runbook: [
        'This compares with the last day. Hermes leaves a `.bak` file in `memories/` when it finds that another program has written there, and the `.zip` of `hermes backup` has both files. `state-snapshots/` has neither.',
      ],
    },
    {
      alert: 'HermesConfigDrift',
      summary: "A profile's config is older than the installed Hermes.",
      measure: ['Its version', 'count'],
      levels: [{ severity: 'warning', hold: '15m', when: current('config_version').below(latestConfig) }],
      says: text`config.yaml is at version ${value('count')}, and Hermes at ${figure(latestConfig, 'count')}.`,
      next: text`Run ${action`${HERMES} config migrate`}.`,
      runbook: [
        "The config lacks that release's migrations. Confirm with `hermes config check`. Migrating may ask questions.",
      ],
    },
    {
      alert: 'HermesConfigInvalid',
      summary: "A profile's config does not parse, so Hermes ignores all of it.",
      levels: [{ severity: 'warning', hold: '5m', when: current('config_invalid').is(1) }],
      says: text`${detail(({ notes }) => notes.whyConfigIsInvalid, 'config.yaml does not parse')}. Hermes ignores the whole file, approvals included, and runs on its defaults.`,
      next: text`Mend ${HOME}/config.yaml, confirm with ${command`${HERMES} config check`}, and run ${RESTART}.`,
      runbook: [
        'A gateway that was already running may keep the settings that it last read, until it restarts. Do not run `hermes config set` or `hermes setup` first: they can write the file anew, without your settings.',
      ],
      explains: [
        { alerts: ['HermesCollectorFailing'], labels: { collector: ['config', 'memory', 'cron'], reason: 'invalid' } },
      ],
    },
    {
      alert: 'HermesConfigKeyRepeated',
      summary: "A profile's config gives a key twice, which a newer Hermes refuses.",
      measure: ['Line', 'count'],
      levels: [{ severity: 'warning', hold: '15m', when: current('config_repeated_key_line').above(0) }],
      says: text`config.yaml gives a key for the second time at line ${value('count')}. A newer Hermes cannot load such a file.`,
      next: text`Keep one of the two in ${HOME}/config.yaml. An older Hermes goes by the last.`,
      runbook: [
        'Hermes used to read its config with PyYAML, where the last of two equal keys wins. It now uses ruamel, where that is an error.',
      ],
    },
    {
      alert: 'HermesRetiredModelInUse',
      summary: 'A profile still selects a retired model.',
      levels: [{ severity: 'warning', hold: '15m', when: current('retired_model_references').above(0) }],
      says: text`The retired model ${label('model')} is still selected.`,
      next: text`Run ${action`${HERMES} model`}, and check fallbacks and cron jobs.`,
      runbook: [
        'The model is on your `--retired-models` list. Search `config.yaml` and `cron/jobs.json` for its id. `hermes fallback` and `hermes cron edit` change the other uses.',
      ],
    },
    {
      alert: 'HermesModelChanged',
      summary: "A profile's model or provider has changed.",
      levels: [{ severity: 'info', hold: '1m', when: model.and(age(changedAt).below(latelyChanged)) }],
      since: changedAt,
      isEvent: true,
      says: text`The model is now ${label('model')} (${label('provider')}), and was ${detail(({ notes }) => notes.earlierModel, 'another')}.`,
      next: text`Unless that was meant, choose again with ${action`${HERMES} model`}.`,
      runbook: ['An update, `/model --global` or the agent itself can change `config.yaml`, and with it the cost.'],
    },
    {
      alert: 'HermesSkillsDropped',
      summary: 'A profile has lost a large part of its skills.',
      measure: ['Skills left', 'ratio'],
      levels: [
        { severity: 'warning', hold: '15m', when: skills.over(mostSkills.atLeast(enoughSkills)).atMost(skillsLeft) },
      ],
      says: text`The profile is down to ${figure(skills, 'count')} skills, from ${figure(mostSkills, 'count')}.`,
      isEvent: true,
      next: text`See whether they were archived with ${command`${HERMES} curator list-archived`}.`,
      runbook: [
        'This compares with the last day. `hermes curator restore <skill>` brings one back. Check too for a linked folder that is gone.',
      ],
    },
    {
      alert: 'HermesCompressionDisabled',
      summary: 'A profile has compression switched off.',
      levels: [{ severity: 'info', hold: '15m', when: current('compression_enabled').is(0) }],
      says: 'Compression is off, so long sessions run into the context limit.',
      next: text`Unless that is meant, run ${action`${HERMES} config set compression.enabled true`}.`,
      runbook: [],
    },
  ],
};
