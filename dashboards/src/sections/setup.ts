import { BYTES, COUNT, named } from '../display.js';
import type { Section } from '../frame.js';
import { graphPanel } from '../graphs.js';
import { series } from '../queries.js';
import { OWNER_COLUMNS, tablePanel } from '../tables.js';
import { memoryGraph } from './trends.js';

const config = tablePanel({
  title: 'Config',
  description: 'Versions behind is how far config.yaml lags what the installed Hermes writes.',
  rows: series('profile_info'),
  columns: [
    ...OWNER_COLUMNS,
    { name: 'Model', expr: series('model_info'), label: 'model', width: 220 },
    { name: 'Provider', expr: series('model_info'), label: 'provider' },
    {
      name: 'Versions behind',
      expr: `${series('config_latest_version')} - ignoring (profile) group_right () ${series('config_version')}`,
      ...COUNT,
    },
    { name: 'Retired models', expr: `sum without (model) (${series('retired_model_references')})`, ...COUNT },
    { name: 'Compression', expr: series('compression_enabled'), ...named('off', 'on') },
    { name: 'Skill files', expr: series('skills_size_bytes'), ...BYTES },
  ],
});

const characters = graphPanel({
  title: 'Memory characters',
  description: 'Each file, and its limit.',
  unit: 'locale',
  lines: [
    [series('memory_characters'), '{{file}}'],
    [series('memory_limit_characters'), '{{file}} limit'],
  ],
});

const skills = graphPanel({
  title: 'Skills',
  description: "Skills in the profile's own folder. Archiving lowers it.",
  unit: 'locale',
  lines: [[series('skills')]],
});

export const setup: Section = {
  title: 'Memory, config and skills',
  strips: [
    [4, config],
    [8, memoryGraph(), characters, skills],
  ],
};
