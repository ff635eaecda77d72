import { readSmallText } from '../../system/files.js';
import { filesSize, walk, type Folder } from '../../system/walk.js';

export const SKILL_FILE = 'SKILL.md';

const PRUNED = new Set(
  (
    '.git .github .hub .archive .venv venv node_modules site-packages __pycache__ .tox .nox .pytest_cache ' +
    '.mypy_cache .ruff_cache .curator_backups .locks .hermes-dist'
  ).split(' '),
);
const SUPPORT_FOLDERS = ['references', 'templates', 'assets', 'scripts'];

export interface SkillFolder extends Folder {
  isSkill: boolean;
  /** Inside a skill's supporting material, where a SKILL.md is only an example. */
  isSupport: boolean;
}

/** The folders that Hermes looks in for skills, and each skill's supporting material. */
export function* walkSkills(root: string): Generator<SkillFolder> {
  const support = new Set<string>();
  for (const folder of walk(root, { followLinks: true })) {
    const { path, trail, files } = folder;
    folder.folders = folder.folders.filter((name) => !PRUNED.has(name));
    if (trail.length === 1 && trail[0] === '_org') {
      const active = readSmallText(`${path}/.active_org`)?.trim();
      folder.folders = folder.folders.filter((name) => name === active);
    }
    const isSupport = support.has(path);
    const isSkill = !isSupport && files.includes(SKILL_FILE);
    for (const name of folder.folders) {
      if (isSupport || (isSkill && SUPPORT_FOLDERS.includes(name))) support.add(`${path}/${name}`);
    }
    yield { ...folder, isSkill, isSupport };
  }
}

export function measureSkills(home: string): { skills: number; bytes: number } {
  const total = { skills: 0, bytes: 0 };
  for (const folder of walkSkills(`${home}/skills`)) {
    total.skills += Number(folder.isSkill);
    total.bytes += filesSize(folder);
  }
  return total;
}
