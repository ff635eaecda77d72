import type { Labels, Notes } from '../../../collectors/collector.js';
import type { Result, RootState } from '../../../sampling/snapshot.js';
import { Expression, type Matchers, type Threshold } from './expression.js';
import type { Unit } from '../../../system/units.js';

/** What a check says, written once for its finding and its runbook. */
export type Words = string | Part | Words[];

export type Part =
  | Threshold
  | { kind: 'value'; unit: Unit }
  | { kind: 'figure'; of: Expression; unit: Unit }
  | { kind: 'label'; name: string; of?: Expression; otherwise?: Words }
  | { kind: 'place'; name: 'hermes' | 'report' | 'configFlag' | 'root' | 'home' }
  | { kind: 'command'; words: Words; changes: boolean }
  | { kind: 'choice'; cases: Case[]; otherwise: Words }
  | { kind: 'detail'; find: (known: Known) => string | undefined; otherwise: Words };

export interface Case {
  /** For the runbook, which lists every case: "the index is inline". */
  where?: string;
  /** A condition that holds for the alert's subject, or labels that the alert has. */
  when: Expression | Matchers;
  then: Words;
}

/** What is known of a finding's subject, beyond its series. */
export interface Known {
  labels: Labels;
  notes: Notes;
  /** The results about the finding's profile, its root and the host. */
  results: Result[];
  root: RootState | undefined;
  now: number;
  value: number;
  thresholdOf: (threshold: Threshold) => number | undefined;
}

export function text(strings: TemplateStringsArray, ...parts: Words[]): Words {
  return strings.flatMap((literal, position) => [literal, parts[position] ?? '']);
}

/** Something to type that only looks. Labels and paths in it are escaped for the shell. */
export function command(strings: TemplateStringsArray, ...parts: Words[]): Words {
  return { kind: 'command', words: text(strings, ...parts), changes: false };
}

/** Something to type that changes anything. */
export function action(strings: TemplateStringsArray, ...parts: Words[]): Words {
  return { kind: 'command', words: text(strings, ...parts), changes: true };
}

/** The value of the level's condition. */
export const value = (unit: Unit): Words => ({ kind: 'value', unit });
/** Another figure of the same subject. */
export const figure = (of: Expression, unit: Unit): Words => ({ kind: 'figure', of, unit });
export const label = (name: string): Words => ({ kind: 'label', name });
/** A label of another series of the same subject. */
export const labelOf = (of: Expression, name: string, otherwise?: Words): Words => ({
  kind: 'label',
  name,
  of,
  otherwise,
});

/** The `hermes` command, aimed at the alert's root and profile. */
export const HERMES: Words = { kind: 'place', name: 'hermes' };
/** This program's `report`, with the flags that found the alert. */
export const REPORT: Words = { kind: 'place', name: 'report' };
/** What a command of this program's needs to find the config file in use. */
export const CONFIG_FLAG: Words = { kind: 'place', name: 'configFlag' };
export const ROOT: Words = { kind: 'place', name: 'root' };
/** The profile's folder. */
export const HOME: Words = { kind: 'place', name: 'home' };
export const STORE: Words = [HOME, '/state.db'];

export function when(condition: Case['when'], then: Words, otherwise: Words = ''): Words {
  return { kind: 'choice', cases: [{ when: condition, then }], otherwise };
}

/** A next step that depends on the subject. The first case that holds is the one given. */
export function advice(cases: Required<Case>[], otherwise: Words): Words {
  return { kind: 'choice', cases, otherwise };
}

/** A finding says what `find` returns, if anything. Failing that, and in the runbook, it is `otherwise`. */
export function detail(find: (known: Known) => string | undefined, otherwise: Words = ''): Words {
  return { kind: 'detail', find, otherwise };
}

/** Joins words up. `renderPart` is told whether it is inside a command. */
export function render(
  words: Words,
  renderPart: (part: Part, inCommand: boolean) => string,
  inCommand = false,
): string {
  if (typeof words === 'string') return words;
  if (Array.isArray(words)) return words.map((inner) => render(inner, renderPart, inCommand)).join('');
  return words.kind === 'command' ? `\`${render(words.words, renderPart, true)}\`` : renderPart(words, inCommand);
}

export function expressionsIn(words: Words): Expression[] {
  if (typeof words === 'string') return [];
  if (Array.isArray(words)) return words.flatMap(expressionsIn);
  switch (words.kind) {
    case 'figure':
    case 'label':
      return words.of ? [words.of] : [];
    case 'command':
      return expressionsIn(words.words);
    case 'detail':
      return expressionsIn(words.otherwise);
    case 'choice':
      return [
        ...words.cases.flatMap((one) => [
          ...(one.when instanceof Expression ? [one.when] : []),
          ...expressionsIn(one.then),
        ]),
        ...expressionsIn(words.otherwise),
      ];
    default:
      return [];
  }
}
