import fs from 'node:fs';
import path from 'node:path';
import { isMap, parseDocument, type Document } from 'yaml';
import { parsePolicy } from '../checks/policy/file.js';
import { ifReadable } from '../system/failure.js';
import { defaultConfigFile, OPERATOR_YAML, readOperatorFile } from '../system/operator-file.js';
import type { Mapping } from '../system/values.js';
import { replaceFile } from './output.js';
import type { Settings } from './settings.js';

/** Edits of the config file that keep its comments. */

export function configFileOf(settings: Settings): string {
  return settings['config.file'] ?? defaultConfigFile();
}

/** Returns the new text, which is known to load. */
export function editConfig(file: string, edit: (document: Document) => void): string {
  const document = parseDocument(fs.existsSync(file) ? readOperatorFile(file) : '', OPERATOR_YAML) as Document;
  if (!isMap(document.contents)) {
    // A file of comments alone has them in no node.
    document.commentBefore ??= document.contents?.commentBefore ?? null;
    document.contents = document.createNode({});
  }
  // An empty file is saved as `{}`, and what is added to that would stay on its one line.
  if (isMap(document.contents) && document.contents.items.length === 0) document.contents.flow = false;
  edit(document);
  parsePolicy(document.toJS() as Mapping, file);
  return document.toString({ lineWidth: 0 });
}

/** With `isPrivate` nobody else may read it afterwards, as is true of any new file. */
export function saveConfig(file: string, text: string, isPrivate: boolean): void {
  const target = ifReadable(() => fs.realpathSync(file));
  ifReadable(() => fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 }));
  replaceFile(target ?? file, text, isPrivate || !target ? 0o600 : undefined);
}

/** Changes the key where it stands, however it is spelled. A new one is added whole, with its dots. Undefined removes it. */
export function setKey(document: Document, name: string, value: unknown): void {
  const find = (node: unknown, trail: string[]): string[] | undefined => {
    for (const { key, value: inner } of isMap(node) ? node.items : []) {
      const keys = [...trail, String(key)];
      const found = keys.join('.').replaceAll('_', '-') === name && !isMap(inner) ? keys : find(inner, keys);
      if (found) return found;
    }
    return undefined;
  };
  const keys = find(document.contents, []) ?? [name];
  if (value === undefined) document.deleteIn(keys);
  else document.setIn(keys, typeof value === 'string' ? value : document.createNode(value));
}
