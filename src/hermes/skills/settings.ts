import { homedir } from 'node:os';
import path from 'node:path';
import { ifReadable } from '../../system/failure.js';
import { listFolder, look, statIfPresent } from '../../system/files.js';
import { asList, asMapping, asText, asTexts, type Mapping } from '../../system/values.js';
import { readYamlMapping } from '../formats.js';
import { expandTilde, isInside } from '../home.js';
import { parseYaml } from '../yaml.js';

export interface SkillSettings {
  /** The profile's own folder comes first. The root profile's skills are not inherited. */
  roots: string[];
  /** Whether Hermes also looks somewhere that we cannot name or see. */
  hasUnknownRoot: boolean;
  disabled: string[];
  /** The skills of each bundle, by its slug. */
  bundles: [string, string[]][];
}

export function readSkillSettings(home: string, config: Mapping): SkillSettings {
  const section = asMapping(config.skills);
  const named = asTexts([section.create_dir, ...asList(section.external_dirs)]);
  const external = named.map((folder) => locate(folder, home));
  return {
    roots: [...new Set([path.resolve(home, 'skills'), ...external.filter((folder) => folder !== undefined)])],
    hasUnknownRoot: external.includes(undefined),
    disabled: disabledNames(section.disabled),
    bundles: readBundles(`${home}/skill-bundles`),
  };
}

/** Undefined for a folder that Hermes may see and we do not, as when one of us is in a container. */
function locate(folder: string, home: string): string | undefined {
  if (/\$[{\w]/.test(folder)) return undefined;
  if (folder.startsWith('~') && look(home)?.uid !== process.geteuid?.()) return undefined;
  const stated = expandTilde(folder, homedir());
  const resolved = path.resolve(home, stated);
  const isBelowHome = !path.isAbsolute(stated) && !stated.startsWith('~') && isInside(home, resolved);
  return isBelowHome || ifReadable(() => statIfPresent(resolved))?.isDirectory() ? resolved : undefined;
}

/** `hermes config set` stores a list as the text of a list. */
function disabledNames(value: unknown): string[] {
  const isListText = typeof value === 'string' && value.trimStart().startsWith('[');
  return asTexts(isListText ? ifReadable(() => parseYaml(value, 'skills.disabled')) : value);
}

/** Hermes skips a bundle that it cannot read, and so do we. */
function readBundles(folder: string): SkillSettings['bundles'] {
  return listFolder(folder).flatMap(({ name: file }): SkillSettings['bundles'] => {
    const bundle = /\.ya?ml$/.test(file) ? ifReadable(() => readYamlMapping(`${folder}/${file}`)) : undefined;
    const skills = Array.isArray(bundle?.skills) ? asTexts(bundle.skills) : [];
    return skills.length > 0 ? [[slug(asText(bundle?.name) ?? path.parse(file).name), skills]] : [];
  });
}

export function slug(name: string): string {
  return name
    .toLowerCase()
    .replace(/[ _]/g, '-')
    .replace(/[^a-z0-9-]/g, '')
    .replace(/-+/g, '-')
    .replace(/^-|-$/g, '');
}
