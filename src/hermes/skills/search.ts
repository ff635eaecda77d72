import path from 'node:path';
import QuickLRU from 'quick-lru';
import { ifReadable, toFailure } from '../../system/failure.js';
import { isSettled, look, readBytes, signature } from '../../system/files.js';
import { MINUTE, nowSeconds } from '../../system/time.js';
import { asText, asTexts } from '../../system/values.js';
import { holdsUntil, restsOn, unwatched } from '../../system/watch.js';
import { frontMatterText, parseFrontMatter, SKILL_FILE, walkSkills } from './tree.js';

/** An edit that moves no watched folder or file, such as a new `name` in another skill, shows within this time. */
const SEARCH_MAX_AGE_SECONDS = 5 * MINUTE;
const HEAD_BYTES = 16_384;
/** Each watched path costs a `stat` on every scrape. With more skills in use, only the folders that hold them are watched. */
const MAX_WATCHED_SKILLS = 4;

export interface Match {
  root: string;
  /** The name that Hermes lists, and that `skills.disabled` uses. */
  name: string;
  platforms: string[];
  /** Equal for copies of one skill. */
  head: string;
}

export interface Search {
  matches: Map<string, Match[]>;
  /** False where some folder or file could not be read, so a skill with no match may still exist. */
  complete: boolean;
}

interface RememberedSearch extends Search {
  at: number;
  /** Signatures by path. */
  watched: Map<string, string>;
}

const searches = new QuickLRU<string, RememberedSearch>({ maxSize: 2048 });

/** Finds the skills that match each name. A walk is costly, so its result is kept until a watched path changes. */
export function searchSkills(roots: string[], names: string[]): Search {
  const key = JSON.stringify([roots, names]);
  let search = searches.get(key);
  const isUnchanged = ([file, known]: [string, string]): boolean => signature(ifReadable(() => look(file))) === known;
  if (
    !search ||
    Math.abs(nowSeconds() - search.at) >= SEARCH_MAX_AGE_SECONDS ||
    ![...search.watched].every(isUnchanged)
  ) {
    search = unwatched(() => walkRoots(roots, names));
    searches.set(key, search);
  }
  for (const [file, known] of search.watched) restsOn('stat', file, known);
  holdsUntil(search.at + SEARCH_MAX_AGE_SECONDS);
  return search;
}

function walkRoots(roots: string[], names: string[]): RememberedSearch {
  const search: Search = { matches: new Map(names.map((name) => [name, []])), complete: true };
  const seenFiles = new Set<string>();
  const [folders, matchedFiles] = [new Map<string, string>(), new Map<string, string>()];
  const note = (file: string): string => {
    const stats = look(file);
    return !stats || isSettled(stats) ? signature(stats) : 'unsettled';
  };

  function consider(root: string, file: string, aliases: string[], mayRename: boolean): void {
    const head = new TextDecoder().decode(readBytes(file, HEAD_BYTES));
    const text = frontMatterText(head);
    // Parsing YAML is most of a walk's cost, and few files mention a wanted name at all.
    if (!names.some((name) => aliases.includes(name) || (mayRename && text.includes(name)))) return;
    const frontMatter = parseFrontMatter(text);
    const name = asText(frontMatter.name) ?? path.basename(aliases[0] ?? '');
    const identity = signature(look(file));
    if (seenFiles.has(identity)) return;
    seenFiles.add(identity);
    const wanted = [...new Set(mayRename ? [...aliases, name] : aliases)].filter((alias) => search.matches.has(alias));
    if (wanted.length > 0) matchedFiles.set(file, note(file));
    for (const alias of wanted) {
      search.matches.get(alias)?.push({ root, name, platforms: asTexts(frontMatter.platforms), head });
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
  const watched = new Map([
    ...[...folders].filter(matters),
    ...(files.length > MAX_WATCHED_SKILLS ? [] : matchedFiles),
  ]);
  return { ...search, at: nowSeconds(), watched };
}
