import { homedir } from 'node:os';
import path from 'node:path';
import { ifReadable } from '../../system/failure.js';
import { listFolder, statIfPresent } from '../../system/files.js';
import { asList, asMapping, asText, asTexts, type Mapping } from '../../system/values.js';
import { parseYaml, readYamlMapping } from '../formats.js';
import { expandTilde } from '../home.js';

export interface SkillSettings {
  /** The profile's own folder comes first. The root profile's skills are not inherited. */
  roots: string[];
  /** Whether Hermes also looks somewhere that we cannot name. */
  hasUnknownRoot: boolean;
  disabled: string[];
  /** The skills of each bundle, by its slug. */
  bundles: [string, string[]][];
}

export function readSkillSettings(home: string, config: Mapping): SkillSettings {
  const section = asMapping(config.skills);
  const named = asTexts([section.create_dir, ...asList(section.external_dirs)]);
  const isUnknown = (folder: string): boolean =>
    /\$[{\w]/.test(folder) || (folder.startsWith('~') && statIfPresent(home)?.uid !== process.geteuid?.());
  const external = named
    .filter((folder) => !isUnknown(folder))
    .map((folder) => path.resolve(home, expandTilde(folder, homedir())));
  return {
    roots: [...new Set([path.resolve(home, 'skills'), ...external])],
    hasUnknownRoot: named.some(isUnknown),
    disabled: disabledNames(section.disabled),
    bundles: readBundles(`${home}/skill-bundles`),
  };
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
