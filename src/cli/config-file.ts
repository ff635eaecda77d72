import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isMap, isSeq, parseDocument, type Document } from 'yaml';
import type { Audit } from '../audit/audit.js';
import { placeName } from '../audit/narrow.js';
import { narrowingLabels } from '../checks/policy/acceptance.js';
import { checkNamed, findCheck } from '../checks/catalogue/index.js';
import type { Finding } from '../checks/judge/finding.js';
import { parsePolicy } from '../checks/policy/file.js';
import { ifReadable } from '../system/failure.js';
import { defaultConfigFile, OPERATOR_YAML, readOperatorFile } from '../system/operator-file.js';
import { oneLine, shellWord } from '../system/text.js';
import { UsageError } from '../system/usage-error.js';
import { asList, asMapping, type Mapping } from '../system/values.js';
import { NAME } from '../version.js';
import { print, replaceFile } from './output.js';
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

/** Changes the key where it stands, however it is spelled. A new one is added whole, with its dots. */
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
  document.setIn(keys, typeof value === 'string' ? value : document.createNode(value));
}

export interface AcceptOptions {
  profile?: string;
  until?: string;
  reason?: string;
  label?: string[];
}

export async function accept(
  settings: Settings,
  typed: string,
  { profile, until, reason, label = [] }: AcceptOptions,
): Promise<void> {
  if (settings.demo) throw new UsageError('the demo has no config file to accept anything in');
  const labels = label.map((pair) => {
    const [, name, value] = /^([^=]+)=(.+)$/s.exec(pair) ?? [];
    if (!name) throw new UsageError(`--label is ${JSON.stringify(pair)}: expected NAME=VALUE, such as job_id=a1b2c3`);
    return [name, value] as const;
  });
  const { alert } = checkNamed(typed);
  const file = configFileOf(settings);
  const subject = JSON.parse(JSON.stringify({ alert, profile, ...Object.fromEntries(labels) })) as Mapping;
  const text = editConfig(file, (document) => {
    const given: unknown = document.get('accept', true);
    const entries = isSeq(given) ? given : document.createNode(asList((document.toJS() as Mapping).accept));
    const isSame = (entry: unknown): boolean => {
      const own = Object.entries(typeof entry === 'string' ? { alert: entry } : asMapping(entry));
      return isDeepStrictEqual(Object.fromEntries(own.filter(([key]) => key !== 'until' && key !== 'reason')), subject);
    };
    const position = asList((document.toJS() as Mapping).accept).findIndex(isSame);
    entries.set(position < 0 ? entries.items.length : position, document.createNode({ ...subject, until, reason }));
    document.set('accept', entries);
  });
  saveConfig(file, text, false);
  const scope = `${profile === undefined ? '' : ` for ${profile}`}${until === undefined ? '' : `, until ${until}`}`;
  await print(`${oneLine(`Accepted ${alert}${scope}, in ${file}. A running server follows by itself.`)}\n`);
}

/** The command that accepts just this finding. */
export function acceptCommand(audit: Audit, finding: Finding, settings: Settings): string {
  const check = findCheck(finding.alert);
  const names = ['cause', ...(check ? narrowingLabels(check) : [])].filter(
    (name) => name in finding.labels && name !== 'failure',
  );
  const file = configFileOf(settings);
  const words = [
    ...(finding.profile === null ? [] : ['--profile', placeName(audit, finding)]),
    ...names.flatMap((name) => ['--label', `${name}=${finding.labels[name] ?? ''}`]),
    ...(file === defaultConfigFile() ? [] : ['--config.file', file]),
  ];
  return [NAME, 'accept', finding.alert, ...words.map(shellWord)].join(' ');
}
