import type { Notes } from '../collectors/collector.js';
import type { Snapshot } from '../sampling/snapshot.js';
import type { Evaluator, Point } from './evaluate.js';
import { Expression, matches } from './expression.js';
import { plainText, type Phrase } from './phrase.js';
import type { Raised } from './raise.js';
import { resultsOn } from './sight.js';
import { UNITS, type Unit } from './units.js';
import { SHELL_SPECIAL, type Words } from './words.js';

const SPECIAL = new RegExp(SHELL_SPECIAL, 'g');

/** A check's words, for a finding. prometheus/description.ts does the same for a notification. */
export function sentence(words: Words, raised: Raised, evaluator: Evaluator, snapshot: Snapshot): Phrase {
  const { labels, level, profile } = raised;
  const root = snapshot.roots.find(({ name }) => name === raised.root) ?? snapshot.roots[0];
  const format = (value: number | undefined, unit: Unit): string =>
    value === undefined ? '?' : UNITS[unit].format(value);

  function find(expression: Expression): Point | undefined {
    const shared = [...expression.shape.keys()].filter((name) => level.when.shape.has(name));
    return evaluator.find(expression, shared, labels);
  }

  function fill(part: Words, inCommand: boolean): Phrase | string {
    if (typeof part === 'string') return part;
    if (Array.isArray(part)) return part.flatMap((inner) => fill(inner, inCommand));
    const escape = (text = ''): string => (inCommand ? text.replace(SPECIAL, '\\$&') : text);
    switch (part.kind) {
      case 'value':
        return format(raised.value, part.unit);
      case 'figure':
        return format(find(part.of)?.value, part.unit);
      case 'threshold':
        return format(evaluator.thresholdOf(part, labels), part.unit);
      case 'label':
        return escape((part.of ? find(part.of)?.labels : labels)?.[part.name]);
      case 'place':
        if (part.name === 'hermes')
          return `${labels.root ? `HERMES_HOME=${escape(root?.path)} ` : ''}hermes${profile ? ` -p ${profile}` : ''}`;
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
        const found = part.find({ labels, notes, results, root, series: evaluator.moment.series });
        return found === undefined ? fill(part.otherwise, inCommand) : escape(found);
      }
      case 'template':
        return fill(part.runbook, inCommand);
      case 'command':
        return [{ run: plainText([fill(part.words, true)].flat()), changes: part.changes }];
    }
  }
  return [fill(words, false)].flat().filter(Boolean);
}
