import type { Notes } from '../../collectors/collector.js';
import type { RootState, Snapshot } from '../../sampling/snapshot.js';
import { restoreControls, shellWord } from '../../system/text.js';
import { NAME } from '../../version.js';
import type { Evaluator, Point } from './evaluate.js';
import { Expression, matches } from '../catalogue/language/expression.js';
import { joined, plainText, type Phrase } from '../../system/phrase.js';
import { findFor, type Raised } from './raise.js';
import { resultsOn } from './sight.js';
import { UNITS, type Unit } from '../../system/units.js';
import type { Words } from '../catalogue/language/words.js';

/** The root is always named, since the operator's shell may lead Hermes to another. */
export function hermesCommand(rootPath: string, profile: string | undefined): string {
  return `HERMES_HOME=${rootPath} hermes${profile ? ` -p ${profile}` : ''}`;
}

export function reportCommand({ path, flags = ['--hermes.home', path] }: Pick<RootState, 'path' | 'flags'>): string {
  return [NAME, 'report', ...flags.map(shellWord)].join(' ');
}

/** A check's words, for a finding. */
export function sentence(words: Words, raised: Raised, evaluator: Evaluator, snapshot: Snapshot): Phrase {
  const { labels, profile } = raised;
  const root = snapshot.roots.find(({ name }) => name === raised.root) ?? snapshot.roots[0];
  const format = (value: number | undefined, unit: Unit): string =>
    value === undefined ? '?' : UNITS[unit].format(value);

  const find = (expression: Expression): Point | undefined => findFor(raised, expression, evaluator);

  function fill(part: Words, inCommand: boolean): Phrase | string {
    if (typeof part === 'string') return part;
    if (Array.isArray(part)) return part.flatMap((inner) => fill(inner, inCommand));
    const escape = (text = ''): string => (inCommand ? shellWord(text) : text);
    switch (part.kind) {
      case 'value':
        return format(raised.value, part.unit);
      case 'figure':
        return format(find(part.of)?.value, part.unit);
      case 'threshold':
        return format(evaluator.input.thresholdOf(part, labels), part.unit);
      case 'label': {
        const found = (part.of ? find(part.of)?.labels : labels)?.[part.name];
        if (found === undefined) return fill(part.otherwise ?? '', inCommand);
        return inCommand ? shellWord(restoreControls(found)) : found;
      }
      case 'place':
        if (part.name === 'hermes') return hermesCommand(escape(root?.path), profile);
        if (part.name === 'configFlag') {
          // So that a command which is copied from the demo changes no real config file.
          if (root?.isDemo) return ' --demo';
          const position = root?.flags?.indexOf('--config.file') ?? -1;
          return position < 0 ? '' : ` --config.file ${escape(root?.flags?.[position + 1])}`;
        }
        if (part.name === 'report') return root ? reportCommand(root) : '';
        return escape(
          (part.name === 'home' && root?.profiles.find(({ name }) => name === profile)?.home) || root?.path,
        );
      case 'choice': {
        const chosen = part.cases.find(({ when }) => (when instanceof Expression ? find(when) : matches(labels, when)));
        return fill(chosen?.then ?? part.otherwise, inCommand);
      }
      case 'detail': {
        const results = resultsOn(snapshot, raised);
        const notes = Object.assign({}, ...results.map((result) => result.notes)) as Notes;
        const found = part.find({
          labels,
          notes,
          results,
          root,
          now: snapshot.takenAt,
          value: raised.value,
          thresholdOf: (one) => evaluator.input.thresholdOf(one, labels),
        });
        return found === undefined ? fill(part.otherwise, inCommand) : escape(found);
      }
      case 'command':
        return [{ run: plainText([fill(part.words, true)].flat()), changes: part.changes }];
    }
  }
  return joined([fill(words, false)].flat());
}
