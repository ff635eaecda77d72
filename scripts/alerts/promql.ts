import {
  SUBJECT,
  type Expression,
  type Matchers,
  type Node,
  type Pairing,
  type Threshold,
} from '../../src/checks/catalogue/language/expression.js';
import { PREFIX } from '../../src/checks/catalogue/language/metrics.js';
import { BRIDGE } from '../../src/checks/catalogue/language/operands.js';
import { BUSY } from '../../src/checks/catalogue/language/trails.js';
import { DAY, HOUR } from '../../src/system/time.js';

/** Prints expressions as PromQL. */

export interface Printing {
  /** Each area records its own thresholds, so that every rule file works alone. */
  area: string;
  /** Narrows the result to one alert: the labels to narrow by, and the matchers for those that a series has. */
  narrow?: { labels: string[]; copied?: string; matchers: (labels: string[]) => string };
}

/** Each group of rules records this, with its `area`. */
export const RULES_LOADED = `area:${PREFIX}rules:loaded`;

const WIDTH = 108;
const RANKS = { or: 1, and: 2, unless: 2, '>': 3, '>=': 3, '<': 3, '<=': 3, '==': 3, '+': 4, '-': 4, '*': 5, '/': 5 };
const TIGHTEST = 6;

export function printMatchers(matchers: Matchers): string[] {
  return Object.entries(matchers).map(([label, wanted]) => {
    const isNegated = typeof wanted === 'object' && 'not' in wanted;
    const values = isNegated ? wanted.not : wanted;
    if (typeof values === 'string') return `${label}${isNegated ? '!=' : '='}${JSON.stringify(values)}`;
    return `${label}${isNegated ? '!~' : '=~'}"${values.join('|')}"`;
  });
}

export function selector(name: string, matchers: string[]): string {
  return matchers.length > 0 ? `${name}{${matchers.join(', ')}}` : name;
}

export const byLabels = (labels: string[]): string => `(${['instance', ...labels].join(', ')})`;

export function thresholdRecord({ name }: Threshold, area: string): string {
  return `${area}:${PREFIX}threshold:${name.replaceAll('-', '_')}`;
}

/** What the policy has made of a threshold, where it sets it. */
export function thresholdOverrides({ name }: Threshold, matchers: string[] = []): string {
  const published = selector(`${PREFIX}threshold`, [`threshold="${name}"`, ...matchers]);
  return `max by ${byLabels(SUBJECT)} (last_over_time(${published}[${BRIDGE}]))`;
}

/**
 * For dashboards: a threshold's value for each series of `subjects`, such as `hermes_fleet_profile_info{...}`.
 * Join it with `on (instance, root, profile) group_left ()`.
 */
export function thresholdInForce(threshold: Threshold, subjects: string): string {
  const each = `group by ${byLabels(SUBJECT)} (${subjects})`;
  const usual = threshold.default === undefined ? '' : ` or ${threshold.default} * ${each}`;
  return `(${thresholdOverrides(threshold)} and ${each}${usual})`;
}

export function promql({ node, shape }: Expression, printing: Printing): string {
  const { area, narrow } = printing;
  const narrowed = (labels: string[]): string[] =>
    narrow ? [narrow.matchers(narrow.labels.filter((label) => labels.includes(label)))] : [];
  // A label that is copied from the right side can be narrowed only there.
  const only = (labels: string[], copied = narrow?.copied): Printing => ({
    area,
    narrow: narrow && {
      ...narrow,
      labels: narrow.labels.filter((label) => [...labels, copied].includes(label)),
      copied,
    },
  });
  const operand = (inner: Expression, least: number, how = printing): string =>
    rankOf(inner.node) < least ? bracket(promql(inner, how)) : promql(inner, how);

  switch (node.kind) {
    case 'selector': {
      const series = selector(PREFIX + node.name, [...narrowed([...shape.keys()]), ...printMatchers(node.matchers)]);
      if (!node.range) return series;
      const { function: name, window, offset } = node.range;
      return `${name}(${series}[${window}]${offset ? ` offset ${offset}` : ''})`;
    }
    case 'record':
      return selector(node.name, narrowed([...shape.keys()]));
    case 'raw':
      return node.promql;
    case 'retired':
      return `last_over_time(${PREFIX}accepted{alert=""}[${BRIDGE}])`;
    case 'chosen':
      return thresholdOverrides(node.threshold);
    case 'top': {
      const kept = [...shape.keys()].filter((label) => !node.without.includes(label));
      return `topk without (${node.without.join(', ')}) ${bracket(`1, ${promql(node.of, only(kept))}`)}`;
    }
    case 'split':
      return promql(node.prometheus, printing);
    case 'busiest': {
      const range = (seconds: number): string =>
        `${node.record}[${node.past.seconds / DAY}d] offset ${seconds / HOUR}h`;
      return `(quantile_over_time(${BUSY.quantile}, ${range(BUSY.offsetSeconds)}) and count_over_time(${range(BUSY.leastSeconds)}))`;
    }
    case 'raised': {
      const alerts = selector('ALERTS', printMatchers({ alertname: node.alert, ...node.matchers }));
      return `group without (alertname, alertstate, severity) (last_over_time(${alerts}[${BRIDGE}]))`;
    }
    case 'sinceNow':
      return `time() - ${operand(node.of, TIGHTEST)}`;

    case 'aggregate':
      return `${node.function} without (${node.without.join(', ')}) ${bracket(promql(node.of, only([...shape.keys()])))}`;
    case 'scalar': {
      const { operator, left, right } = node;
      const other =
        typeof right === 'number'
          ? String(right)
          : `on ${byLabels(SUBJECT)} group_left () ${thresholdRecord(right, area)}`;
      return join(operand(left, RANKS[operator]), `${operator} ${other}`);
    }
    case 'pairing': {
      const side = (name: 'left' | 'right', least: number): string =>
        operand(node[name], least, node.keep === name ? printing : only(node.on, node.copy));
      const rank = RANKS[node.operator];
      return join(side('left', rank), `${node.operator} ${pairingClause(node)}${side('right', rank + 1)}`);
    }
    case 'set': {
      const { operator, left, right, on } = node;
      const isOnAll = [...left.shape.keys(), ...right.shape.keys()].every((label) => on.includes(label));
      // `a and b or c` needs no brackets, and is misread without them.
      const inner = left.node.kind === 'split' ? left.node.prometheus.node : left.node;
      const first = inner.kind === 'set' && (inner.operator === 'or') !== (operator === 'or');
      const second = operand(right, RANKS['>'], operator === 'or' ? printing : only(on));
      const lead = operand(left, first ? TIGHTEST : RANKS[operator]);
      return `${lead}\n${operator} ${isOnAll ? '' : `on ${byLabels(on)} `}${second}`;
    }
  }
}

function rankOf(node: Node): number {
  if (node.kind === 'split') return rankOf(node.prometheus.node);
  if (node.kind === 'sinceNow') return RANKS['-'];

  return 'operator' in node ? RANKS[node.operator] : TIGHTEST;
}

/** `ignoring` rather than `on`, so that the labels which a scrape job adds stay on the result. */
function pairingClause({ left, right, on, keep, copy = '' }: Pairing): string {
  const ignored = [...new Set([...left.shape.keys(), ...right.shape.keys()])].filter((label) => !on.includes(label));
  return ignored.length === 0 ? '' : `ignoring (${ignored.join(', ')}) ${keep ? `group_${keep} (${copy}) ` : ''}`;
}

export function bracket(text: string): string {
  return text.includes('\n') ? `(\n${text.replace(/^/gm, '  ')}\n)` : `(${text})`;
}

function join(left: string, rest: string): string {
  const length = left.length - left.lastIndexOf('\n') + (rest.split('\n')[0]?.length ?? 0);
  return length > WIDTH ? `${left}\n${rest.replace(/^/gm, '  ')}` : `${left} ${rest}`;
}
