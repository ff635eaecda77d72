import { ifReadable } from '../../system/failure.js';
import { readSmallText } from '../../system/files.js';
import { isMapping, type Mapping } from '../../system/values.js';
import { filesSize, walk, type Folder } from '../../system/walk.js';
import { parseYaml } from '../formats.js';

/** The text between the opening `---` and the next such line. */
export function frontMatterText(skillFile: string): string {
  if (!skillFile.startsWith('---')) return '';
  const text = skillFile.slice(3).replace(/\r\n?/g, '\n');
  const end = text.search(/\n---[ \t]*(?:\n|$)/);
  return end < 0 ? '' : text.slice(0, end);
}

/** Like Hermes, this splits each line at its first colon where the text is not YAML. */
export function parseFrontMatter(text: string): Mapping {
  const parsed = ifReadable(() => parseYaml(text, 'front matter') ?? {});
  if (parsed !== undefined) return isMapping(parsed) ? parsed : {};
  const pairs = text.split('\n').flatMap((line): [string, string][] => {
    const colon = line.indexOf(':');
    return colon < 0 ? [] : [[line.slice(0, colon).trim(), line.slice(colon + 1).trim()]];
  });
  return Object.fromEntries(pairs);
}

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
}

/** The folders that Hermes looks in for skills, and if asked each skill's supporting material, where a SKILL.md is only an example. */
export function* walkSkills(root: string, { withSupport }: { withSupport: boolean }): Generator<SkillFolder> {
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
    if (!withSupport) folder.folders = folder.folders.filter((name) => !support.has(`${path}/${name}`));
    yield { ...folder, isSkill };
  }
}

export function measureSkills(home: string): { skills: number; bytes: number } {
  const total = { skills: 0, bytes: 0 };
  for (const folder of walkSkills(`${home}/skills`, { withSupport: true })) {
    total.skills += Number(folder.isSkill);
    total.bytes += filesSize(folder);
  }
  return total;
}
