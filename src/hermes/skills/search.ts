import path from 'node:path';
import { crc32 } from 'node:zlib';
import { ifReadable, toFailure } from '../../system/failure.js';
import { isSettled, readBytes, signature, statIfPresent } from '../../system/files.js';
import { RECHECK_SECONDS, type OpenMemo } from '../../system/memo.js';
import { asText, asTexts } from '../../system/values.js';
import { frontMatterText, parseFrontMatter, SKILL_FILE, walkSkills } from './tree.js';

const HEAD_BYTES = 16_384;

export interface Match {
  root: string;
  /** The name that Hermes lists, and that `skills.disabled` uses. */
  name: string;
  platforms: string[];
  /** Of the start of its file, and so equal for copies of one skill. */
  checksum: number;
}

export interface Search {
  matches: Map<string, Match[]>;
  /** False where some folder or file could not be read, so a skill with no match may still exist. */
  complete: boolean;
}

interface RememberedSearch extends Search {
  /** The signatures, by path, of the skills that matched and of the folders in which a change would matter. */
  watched: Map<string, string>;
}

/**
 * Finds the skills that match each name. A walk is costly, so its result is kept until a watched path changes. An edit
 * that moves none, such as a new `name` in another skill, shows when the result has grown old.
 */
export function searchSkills(roots: string[], names: string[], memo: OpenMemo): Search {
  const { value: known, reuse } = memo<RememberedSearch>('skills', 'notify');
  const isUnchanged = [...(known?.watched ?? [])].every(
    ([file, then]) => signature(ifReadable(() => statIfPresent(file))) === then,
  );
  return reuse(JSON.stringify([roots, names]), isUnchanged ? RECHECK_SECONDS : 0, () => walkRoots(roots, names));
}

function walkRoots(roots: string[], names: string[]): RememberedSearch {
  const search: Search = { matches: new Map(names.map((name) => [name, []])), complete: true };
  const seenFiles = new Set<string>();
  const folders = new Map<string, string>();
  const matchedFiles = new Map<string, string>();
  const note = (file: string): string => {
    const stats = statIfPresent(file);
    return !stats || isSettled(stats) ? signature(stats) : 'unsettled';
  };

  function consider(root: string, file: string, aliases: string[], mayRename: boolean): void {
    const head = new TextDecoder().decode(readBytes(file, HEAD_BYTES));
    const text = frontMatterText(head);
    // Parsing YAML is most of a walk's cost, and few files mention a wanted name at all.
    if (!names.some((name) => aliases.includes(name) || (mayRename && text.includes(name)))) return;
    const frontMatter = parseFrontMatter(text);
    const name = asText(frontMatter.name) ?? path.basename(aliases[0] ?? '');
    const identity = signature(statIfPresent(file));
    if (seenFiles.has(identity)) return;
    seenFiles.add(identity);
    const wanted = [...new Set(mayRename ? [...aliases, name] : aliases)].filter((alias) => search.matches.has(alias));
    if (wanted.length > 0) matchedFiles.set(file, note(file));
    for (const alias of wanted) {
      search.matches.get(alias)?.push({ root, name, platforms: asTexts(frontMatter.platforms), checksum: crc32(head) });
    }
  }

  for (const root of roots) {
    try {
      folders.set(root, note(root));
      for (const { path: folder, trail, files, isSkill } of walkSkills(root, { withSupport: false })) {
        if (isSkill) consider(root, `${folder}/${SKILL_FILE}`, [trail.join('/'), path.basename(folder)], true);
        else if (trail.length > 0) folders.set(folder, note(folder));
        for (const file of files.filter((name) => name.endsWith('.md') && name !== SKILL_FILE)) {
          const aliases = [[...trail, file.slice(0, -3)].join('/'), file.slice(0, -3)];
          if (aliases.some((alias) => search.matches.has(alias))) consider(root, `${folder}/${file}`, aliases, false);
        }
      }
    } catch (error) {
      if (toFailure(error).reason === 'crashed') throw error;
      search.complete = false;
    }
  }

  // A missing skill may appear in any folder. For one that was found, only the folders above it need watching.
  const files = [...matchedFiles.keys()];
  const isAnyMissing = [...search.matches.values()].some((matches) => matches.length === 0);
  const matters = ([folder]: [string, string]): boolean =>
    isAnyMissing || roots.includes(folder) || files.some((file) => file.startsWith(`${folder}/`));
  return { ...search, watched: new Map([...[...folders].filter(matters), ...matchedFiles]) };
}
