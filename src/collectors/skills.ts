import { measureSkills } from '../hermes/skills/tree.js';
import { statIfReachable } from '../system/files.js';
import { MINUTE } from '../system/time.js';
import { defineCollector } from './collector.js';

export const skills = defineCollector({
  name: 'skills',
  summary: "The profile's own `skills/` folder, walked as Hermes walks it.",
  enabledByDefault: true,
  intervalSeconds: 15 * MINUTE,
  metrics: {
    skills: { help: 'Skills that Hermes would find, leaving out archived ones and examples inside a skill.' },
    skills_size_bytes: { help: 'Size of those skills with their supporting files.' },
  },
  collect({ profile, emit }) {
    statIfReachable(`${profile.home}/skills`);
    const measured = measureSkills(profile.home);
    emit('skills', measured.skills);
    emit('skills_size_bytes', measured.bytes);
  },
});
