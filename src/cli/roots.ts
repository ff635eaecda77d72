import fs from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { expandTilde } from '../hermes/profiles.js';
import { spellOutControls } from '../system/text.js';

export interface Root {
  name: string;
  path: string;
  /** The operator gave its name. */
  isNamed?: true;
}

const NAMED = /^([\p{L}\p{N}_][\p{L}\p{N}_.-]*)\s*=\s*(.+)$/su;

/** `[NAME=]DIR` with its folder made absolute. An existing folder with `=` in its name is not split. */
export function resolveRoot(typed: string, from: string): string {
  const [, name, folder] = NAMED.exec(typed) ?? [];
  const resolve = (text: string): string => path.resolve(from, expandTilde(text, homedir()));
  return name && folder && !fs.existsSync(resolve(typed)) ? `${name}=${resolve(folder)}` : resolve(typed);
}

export function parseRoot(typed: string): Root {
  const resolved = resolveRoot(typed, '.');
  const [, name, folder = resolved] = NAMED.exec(resolved) ?? [];
  return {
    name: name ?? (spellOutControls(path.basename(folder).replace(/^\./, '')) || 'root'),
    path: folder,
    isNamed: name === undefined ? undefined : true,
  };
}

/** What is wrong with these roots together, if anything. */
export function findClash(roots: Root[]): string | undefined {
  for (const root of roots) {
    for (const other of roots.filter((one) => one !== root)) {
      if (root.path === other.path) return `${root.path} is named twice`;
      if (path.dirname(root.path) === path.join(other.path, 'profiles'))
        return `${root.path} is a profile of ${other.path}, and would be counted twice`;
      if (root.name === other.name)
        return `${root.path} and ${other.path} would both be called ${root.name}; name one, as NAME=${other.path}`;
    }
  }
  return undefined;
}
