import path from 'node:path';
import QuickLRU from 'quick-lru';
import { ifReadable, toFailure } from '../../system/failure.js';
import { isSettled, readBytes, signature, statIfPresent } from '../../system/files.js';
import { MINUTE, nowSeconds } from '../../system/time.js';
import { asText, asTexts } from '../../system/values.js';
import { frontMatterText, parseFrontMatter } from './front-matter.js';
import { SKILL_FILE, walkSkills } from './tree.js';

/** An edit that moves no watched folder or file, such as a new `name` in another skill, shows within this time. */
const SEARCH_MAX_AGE_SECONDS = 5 * MINUTE;
const HEAD_BYTES = 16_384;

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
  /** False where some folder or file could not be read, so that no match proves nothing. */
  complete: boolean;
}

interface RememberedSearch extends Search {
  at: number;
  watched: [path: string, signature: string][];
}

const searches = new QuickLRU<string, RememberedSearch>({ maxSize: 2048 });

/** Finds the skills that answer to each name. A walk is costly, so it is repeated only when a `stat` gives cause. */
export function searchSkills(roots: string[], names: string[]): Search {
  const key = JSON.stringify([roots, names]);
  let search = searches.get(key);
  const isUnchanged = ([file, known]: [string, string]): boolean =>
    signature(ifReadable(() => statIfPresent(file))) === known;
  if (!search || Math.abs(nowSeconds() - search.at) > SEARCH_MAX_AGE_SECONDS || !search.watched.every(isUnchanged)) {
    search = walkRoots(roots, names);
    searches.set(key, search);
  }
  return search;
}

function walkRoots(roots: string[], names: string[]): RememberedSearch {
  const search: RememberedSearch = {
    matches: new Map(names.map((name) => [name, []])),
    complete: true,
    at: nowSeconds(),
    watched: [],
  };
  const seenFiles = new Set<string>();
  const watch = (file: string): void => {
    const stats = statIfPresent(file);
    search.watched.push([file, !stats || isSettled(stats) ? signature(stats) : 'unsettled']);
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
    if (wanted.length > 0) watch(file);
    for (const alias of wanted) {
      search.matches.get(alias)?.push({ root, name, platforms: asTexts(frontMatter.platforms), head });
    }
  }

  for (const root of roots) {
    try {
      watch(root);
      for (const { path: folder, trail, files, isSkill, isSupport } of walkSkills(root)) {
        if (isSupport) continue;
        if (isSkill) consider(root, `${folder}/${SKILL_FILE}`, [trail.join('/'), path.basename(folder)], true);
        else if (trail.length > 0) watch(folder);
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
  return search;
}
