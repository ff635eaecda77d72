import { measureSkills } from '../hermes/skills/tree.js';
import { statIfReachable } from '../system/files.js';
import { MINUTE, nowSeconds } from '../system/time.js';
import { defineCollector } from './collector.js';

const WALK_INTERVAL = 15 * MINUTE;

type Measured = ReturnType<typeof measureSkills> & { at: number };

export const skills = defineCollector({
  name: 'skills',
  summary: "The profile's own `skills/` folder, walked as Hermes walks it.",
  enabledByDefault: true,
  intervalSeconds: WALK_INTERVAL,
  metrics: {
    skills: { help: 'Skills that Hermes would find, leaving out archived ones and examples inside a skill.' },
    skills_size_bytes: { help: 'Size of those skills with their supporting files.' },
  },
  collect({ profile, emit, memo, dateBack }) {
    const { skills, bytes, at } = memo<Measured>('measured', 'notify').reuse('', WALK_INTERVAL, () => {
      statIfReachable(`${profile.home}/skills`);
      return { at: nowSeconds(), ...measureSkills(profile.home) };
    });
    emit('skills', skills);
    emit('skills_size_bytes', bytes);
    dateBack(at);
  },
});
