import { homedir } from 'node:os';
import path from 'node:path';
import { ifReadable } from '../../system/failure.js';
import { listFolder, statIfPresent } from '../../system/files.js';
import type { OpenMemo } from '../../system/memo.js';
import { asList, asMapping, asText, asTexts, type Mapping } from '../../system/values.js';
import type { CronJob } from '../cron/jobs.js';
import { parseYaml, readYamlMapping } from '../formats.js';
import { expandTilde, isInside } from '../profiles.js';
import { searchSkills, type Match } from './search.js';
import { SKILL_FILE } from './tree.js';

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
  if (folder.startsWith('~') && statIfPresent(home)?.uid !== process.geteuid?.()) return undefined;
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

function slug(name: string): string {
  return name
    .toLowerCase()
    .replace(/[ _]/g, '-')
    .replace(/[^a-z0-9-]/g, '')
    .replace(/-+/g, '-')
    .replace(/^-|-$/g, '');
}

export type SkillStatus = 'loads' | 'skipped' | 'undecided';

const PLATFORM_NAMES: Partial<Record<string, string>> = { macos: 'darwin', windows: 'win32' };

/** Says, for each skill that a job names, whether Hermes would load it or would silently go on without it. */
export function judgeSkillReferences(
  jobs: CronJob[],
  settings: SkillSettings,
  memo: OpenMemo,
): Map<CronJob, Map<string, SkillStatus>> {
  const bundles = new Map(settings.bundles);
  const expand = (reference: string): string[] => bundles.get(slug(reference)) ?? [reference];
  const lookupNames = jobs
    .flatMap((job) => job.skills.flatMap(expand))
    .flatMap((name) => lookupName(name, settings) ?? []);
  const search = searchSkills(settings.roots, [...new Set(lookupNames)].sort(), memo);

  function judge(reference: string, job: CronJob): SkillStatus {
    const name = lookupName(reference, settings);
    // An absolute path may be right where Hermes runs and lead nowhere in a container.
    if (name === undefined)
      return path.isAbsolute(reference) && mayLieElsewhere(reference, settings) ? 'undecided' : 'skipped';
    const [match, ...others] = search.matches.get(name) ?? [];
    if (match) return others.length === 0 ? judgeMatch(match, settings) : judgeAmbiguity(match, others);
    const mayExistUnseen = !search.complete || settings.hasUnknownRoot || job.hasWorkdir || reference.includes(':');
    return mayExistUnseen || isReachedDirectly(name, settings) ? 'undecided' : 'skipped';
  }

  const judgeAll = (job: CronJob): Map<string, SkillStatus> =>
    new Map(job.skills.flatMap(expand).map((reference) => [reference, judge(reference, job)]));
  return new Map(jobs.map((job) => [job, judgeAll(job)]));
}

/** Undefined for a reference that Hermes refuses outright. */
function lookupName(reference: string, { roots }: SkillSettings): string | undefined {
  if (reference.split('/').includes('..')) return undefined;
  if (!path.isAbsolute(reference)) return path.posix.normalize(reference.replace(':', '/')).replace(/\/$/, '');
  const root = roots.find((candidate) => isInside(candidate, reference));
  return root && path.relative(root, reference);
}

function mayLieElsewhere(reference: string, { hasUnknownRoot }: SkillSettings): boolean {
  return hasUnknownRoot || reference.includes('/skills/');
}

/** Hermes also tries a name as a path, which finds a skill that the walk met under another link, or pruned. */
function isReachedDirectly(name: string, { roots }: SkillSettings): boolean {
  return roots.some((root) => ifReadable(() => statIfPresent(`${root}/${name}/${SKILL_FILE}`)));
}

function judgeMatch({ name, platforms }: Match, { disabled }: SkillSettings): SkillStatus {
  // Newer versions do not let this one skill be disabled.
  if (disabled.includes(name)) return name === 'hermes-agent' ? 'undecided' : 'skipped';
  const supported = platforms.map((platform) => PLATFORM_NAMES[platform.toLowerCase()] ?? platform.toLowerCase());
  return supported.length === 0 || supported.includes(process.platform) ? 'loads' : 'skipped';
}

/** Every version refuses two different skills in one root. On copies, and on ties across roots, versions differ. */
function judgeAmbiguity(match: Match, others: Match[]): SkillStatus {
  return others.some(({ root, checksum }) => root === match.root && checksum !== match.checksum)
    ? 'skipped'
    : 'undecided';
}
