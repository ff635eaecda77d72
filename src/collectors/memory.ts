import { readConfig } from '../hermes/config.js';
import { readMemory } from '../hermes/memory.js';
import { defineCollector } from './collector.js';

const labels = { file: ['memory', 'user'] };

export const memory = defineCollector({
  name: 'memory',
  summary: '`MEMORY.md` and `USER.md`, each against its own limit. A file that is switched off has no series.',
  enabledByDefault: true,
  intervalSeconds: 0,
  metrics: {
    memory_characters: { help: 'Characters in the memory file, counted as Hermes counts them.', labels },
    memory_entries: { help: 'Distinct entries in the memory file.', labels },
    memory_limit_characters: { help: "The profile's limit for the memory file.", labels },
    memory_used_percent: { help: '100 x characters / limit. It can be above 100.', labels },
  },
  collect({ profile: { home }, target, emit }) {
    for (const { file, characters, entries, limit } of readMemory(home, readConfig(home, target.managedConfig))) {
      emit('memory_characters', characters, { file });
      emit('memory_entries', entries, { file });
      emit('memory_limit_characters', limit, { file });
      if (limit !== undefined && limit > 0) emit('memory_used_percent', (100 * characters) / limit, { file });
    }
  },
});
