import { isSeq, type Document, type YAMLSeq } from 'yaml';
import { checkNamed } from '../checks/catalogue/index.js';
import { profileName } from '../checks/policy/file.js';
import { ALL_ALERTS } from '../checks/policy/policy.js';
import { parseTypedUntil, parseUntil } from '../checks/policy/until.js';
import { listRoot } from '../hermes/profiles.js';
import { oneLine } from '../system/text.js';
import { nowSeconds } from '../system/time.js';
import { nearestName, UsageError } from '../system/usage-error.js';
import { asList, asMapping, type Mapping } from '../system/values.js';
import { acceptanceLine } from '../view/runbook.js';
import { configFileOf, editConfig, saveConfig } from './config-file.js';
import { print } from './output.js';
import type { Settings } from './settings.js';
import { chooseRoots } from './target.js';

/** The operator's way to answer back. */

export interface AcceptOptions {
  profile?: string;
  until?: string;
  reason?: string;
  label?: string[];
  remove?: true;
}

const say = (...lines: string[]): Promise<unknown> => print(`${lines.map(oneLine).join('\n')}\n`);

export async function accept(settings: Settings, typed: string | undefined, options: AcceptOptions): Promise<void> {
  if (settings.demo) throw new UsageError('the demo has no config file to accept anything in');
  const file = configFileOf(settings);
  if (typed === undefined) {
    if (Object.keys(options).length > 0) throw new UsageError(`name an alert, or ${ALL_ALERTS}`);
    const lines = settings.policy.accept.map((one) => `${one.alert ?? ''}: ${acceptanceLine(one)}`);
    await say(...(lines.length > 0 ? lines : [`Nothing is accepted in ${file}.`]));
    return;
  }
  const alert = typed.trim().toLowerCase() === ALL_ALERTS ? ALL_ALERTS : checkNamed(typed).alert;
  const profile = options.profile === undefined ? undefined : profileName(options.profile);
  const subject = { alert, ...(profile !== undefined && { profile }), ...labelsOf(options.label ?? []) };
  if (profile !== undefined && !options.remove) refuseUnknownProfile(settings, profile);

  let done = '';
  const text = editConfig(file, (document) => {
    const given: unknown = document.get('accept', true);
    const list = isSeq(given) ? given : document.createNode(asList((document.toJS() as Mapping).accept));
    const entries = asList((document.toJS() as Mapping).accept).map((one) =>
      typeof one === 'string' ? { alert: one } : asMapping(one),
    );
    if (list.items.length === 0) list.flow = false;
    done = options.remove ? remove(list, entries, subject, file) : add(document, list, entries, subject, options);
    document.set('accept', list);
  });
  saveConfig(file, text, false);
  await say(`${done}, in ${file}. A running server follows by itself.`);
}

function labelsOf(pairs: string[]): Record<string, string> {
  return Object.fromEntries(
    pairs.map((pair) => {
      const [, name, value = ''] = /^([^=]+)=(.+)$/s.exec(pair) ?? [];
      if (!name) throw new UsageError(`--label is ${JSON.stringify(pair)}: expected NAME=VALUE, such as job_id=a1b2c3`);
      return [name, value];
    }),
  );
}

/** A home that cannot be listed just now may have any profile. */
function refuseUnknownProfile(settings: Settings, profile: string): void {
  let known: string[];
  try {
    known = chooseRoots(settings).flatMap((root) =>
      listRoot(root.path, undefined).candidates.flatMap(({ name }) => [name, `${root.name}/${name}`]),
    );
  } catch {
    return;
  }
  if (!known.includes(profile))
    throw new UsageError(
      `there is no profile ${JSON.stringify(profile)}; did you mean ${nearestName(profile, known)}? --hermes.home names another home`,
    );
}

type Subject = Record<string, string> & { alert: string };

const valuesOf = (entry: Mapping, key: string): string[] =>
  asList(entry[key]).map((one) => (key === 'profile' ? profileName(String(one)) : String(one)));
const has = (entry: Mapping, subject: Subject): boolean =>
  Object.entries(subject).every(([key, value]) => valuesOf(entry, key).includes(value));
const scopeOf = ({ alert, profile }: Subject): string =>
  `${alert === ALL_ALERTS ? 'all alerts' : alert}${profile ? ` for ${profile}` : ''}`;

function add(document: Document, list: YAMLSeq, entries: Mapping[], subject: Subject, options: AcceptOptions): string {
  const isSame = (entry: Mapping): boolean =>
    has(entry, subject) &&
    valuesOf(entry, 'profile').length < 2 &&
    Object.keys(entry).every((key) => key in subject || key === 'until' || key === 'reason');
  const position = entries.findIndex(isSame);
  const { until: was, reason } = entries[position] ?? {};
  const now = nowSeconds();
  const until =
    options.until === undefined
      ? typeof was === 'string'
        ? parseUntil(was)
        : undefined
      : parseTypedUntil(options.until.trim(), now);
  if (options.until !== undefined && !until)
    throw new UsageError(
      `--until is ${JSON.stringify(options.until)}: expected a day, a time of day or a duration, such as 2027-03-01, 18:30 or 2h`,
    );
  if (until && until.endsAt <= now)
    throw new UsageError(
      options.until === undefined
        ? `its acceptance ran out on ${until.text}; give a new --until, or --remove it first`
        : `--until is ${until.text}, which is past`,
    );
  if (subject.alert === ALL_ALERTS && !until)
    throw new UsageError(`accept ${ALL_ALERTS} needs an end, such as --until 2h`);
  const entry = { ...subject, until: until?.text, reason: options.reason ?? reason ?? undefined };
  list.set(position < 0 ? list.items.length : position, document.createNode(entry));
  return `Accepted ${scopeOf(subject)}${until ? `, until ${until.text}` : ''}`;
}

/** Every entry that names all of this. From a list of profiles, only the one that is named goes. */
function remove(list: YAMLSeq, entries: Mapping[], subject: Subject, file: string): string {
  const found = [...entries.entries()].filter(([, entry]) => has(entry, subject));
  if (found.length === 0)
    throw new UsageError(`${file} has no acceptance of ${scopeOf(subject)}; a bare accept lists what it has`);
  for (const [position, entry] of found.toReversed()) {
    const profiles = valuesOf(entry, 'profile');
    if (subject.profile && profiles.length > 1) list.deleteIn([position, 'profile', profiles.indexOf(subject.profile)]);
    else list.delete(position);
  }
  return `No longer accepting ${scopeOf(subject)}`;
}
