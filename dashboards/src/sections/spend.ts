import { PREFIX } from '../../../src/checks/catalogue/language/metrics.js';
import { HOUR } from '../../../src/system/time.js';
import { between, SHARE, words, type Display } from '../display.js';
import type { Section } from '../frame.js';
import { graphPanel } from '../graphs.js';
import { statPanel, type PanelBuilder } from '../panels.js';
import { aggregate, highest, MOST_LINES, PROFILE, series, valued } from '../queries.js';
import { OWNER_COLUMNS, tablePanel } from '../tables.js';

type Window = '1d' | '7d' | 'month';
type Counter = 'cost_usd_total' | 'tokens_total' | 'api_calls_total';
type Figure = Display & { expr: string };

const UNPRICED = -1;
const AMOUNT: Display = { unit: 'short' };
const WHEN_SPENT = 'By when it was spent. It is a lower bound until the exporter has watched for that long.';
const OF_THE_WEEK = 'Of the sessions that started in the last 7 days.';

/** Tokens that have no price are not free, so they never show as $0. */
function cost(by: string[], dollars: string, unpriced: string): Figure {
  const total = aggregate('sum', by, dollars);
  return {
    expr: `${total} > 0 or ${valued(UNPRICED, by, unpriced)} or ${total}`,
    unit: 'currencyUSD',
    decimals: 2,
    mappings: [words({ [UNPRICED]: 'unpriced', 0: '$0.00' }), between(0, 0.005, { text: 'under $0.01' })],
  };
}

const ofSessions = (name: `session_${'tokens' | 'unpriced_tokens'}`, window: Window, ...more: string[]): string =>
  series(name, `window="${window}"`, ...more);

const spentIn = (window: Window, bound = 'least'): string =>
  series('spent_usd', `window="${window}"`, `bound="${bound}"`);

/** The upper bound is absent where no call had a price. */
const costOfCalls = (by: string[], window: Window): Figure =>
  cost(by, spentIn(window), `${spentIn(window)} unless ignoring (bound) ${PREFIX}spent_usd{bound="most"}`);

function weekFigures(by: string[]): Record<'tokens' | 'unpriced' | 'cached', Figure> {
  const tokens = (...kinds: string[]): string => aggregate('sum', by, ofSessions('session_tokens', '7d', ...kinds));
  return {
    tokens: { expr: tokens(), ...AMOUNT },
    unpriced: { expr: aggregate('sum', by, ofSessions('session_unpriced_tokens', '7d')), ...AMOUNT },
    cached: { expr: `${tokens('kind="cache_read"')} / (${tokens('kind!="output"')} > 0)`, ...SHARE },
  };
}

function totals(): PanelBuilder[] {
  const { tokens, unpriced, cached } = weekFigures([]);
  return [
    statPanel({
      title: 'Cost, 7 days',
      description: `${WHEN_SPENT} Unpriced tokens add nothing.`,
      ...costOfCalls([], '7d'),
    }),
    statPanel({ title: 'Tokens, 7 days', description: OF_THE_WEEK, ...tokens }),
    statPanel({
      title: 'Unpriced tokens',
      description: 'Those that Hermes had no price for. They are not free.',
      ...unpriced,
    }),
    statPanel({
      title: 'Input from cache',
      description: "The share of the week's input that was read from cache.",
      ...cached,
    }),
  ];
}

function byProfile(): PanelBuilder {
  const { tokens, unpriced, cached } = weekFigures(PROFILE);
  return tablePanel({
    title: 'Spend by profile',
    description: `${WHEN_SPENT} Tokens and the cache are of the sessions that started in the last 7 days.`,
    rows: series('profile_info'),
    columns: [
      ...OWNER_COLUMNS,
      { name: '7 days', ...costOfCalls(PROFILE, '7d') },
      { name: 'At most', expr: aggregate('sum', PROFILE, spentIn('7d', 'most')), unit: 'currencyUSD', decimals: 2 },
      { name: '1 day', ...costOfCalls(PROFILE, '1d') },
      { name: 'This month', ...costOfCalls(PROFILE, 'month') },
      { name: 'Tokens', ...tokens },
      { name: 'Unpriced', ...unpriced },
      { name: 'From cache', ...cached },
    ],
  });
}

function byJob(): PanelBuilder {
  const tokens = series('cron_job_tokens');
  const unpriced = series('cron_job_unpriced_tokens');
  return tablePanel({
    title: 'Spend by job',
    description: "Each cron job's runs of the last 7 days, with their subagents. Names need --cron.job-names.",
    rows: tokens,
    columns: [
      { name: 'Job', key: 'job_id', width: 130 },
      { name: 'Name', expr: `${series('cron_job_info')} and ignoring (name) ${tokens}`, label: 'name' },
      ...OWNER_COLUMNS,
      { name: 'Cost', ...cost([...PROFILE, 'job_id'], series('cron_job_cost_usd'), `${unpriced} > 0`) },
      { name: 'Tokens', expr: tokens, ...AMOUNT },
      { name: 'Unpriced', expr: unpriced, ...AMOUNT },
    ],
  });
}

const byTask = (): PanelBuilder =>
  tablePanel({
    title: 'Spend by task',
    description: `${OF_THE_WEEK} Main is the conversation itself, and the rest is what Hermes does beside it.`,
    columns: [
      { name: 'Task', key: 'task' },
      { name: 'Cost', ...cost(['task'], series('session_task_cost_usd'), `${series('session_task_tokens')} > 0`) },
      { name: 'Tokens', expr: aggregate('sum', ['task'], series('session_task_tokens')), ...AMOUNT },
    ],
  });

const increase = (name: Counter, ...matchers: string[]): string =>
  `increase(${series(name, ...matchers)}[$__range] @ end())`;
const spent = (by: string[], name: Counter, ...matchers: string[]): string =>
  aggregate('sum', by, increase(name, ...matchers));

function byLabel(name: string, key: 'model' | 'source'): PanelBuilder {
  const rows = `${spent([key], 'tokens_total')} > 0`;
  const ofRows = (expr: string): string => `(${expr}) and (${rows})`;
  const dollars = cost([key], increase('cost_usd_total'), `${increase('tokens_total')} > 0`);
  const input = (kinds: string): string => spent([key], 'tokens_total', kinds);
  return tablePanel({
    title: `Spend by ${key}`,
    description: "What was spent in the dashboard's time range, while the exporter ran, in sessions of any age.",
    subjects: rows,
    columns: [
      { name, key, width: 200 },
      { name: 'Cost', ...dollars, expr: ofRows(dollars.expr) },
      { name: 'Tokens', expr: rows, ...AMOUNT },
      { name: 'Calls', expr: ofRows(spent([key], 'api_calls_total')), unit: 'locale', decimals: 0 },
      { name: 'From cache', expr: `${input('kind="cache_read"')} / (${input('kind!="output"')} > 0)`, ...SHARE },
    ],
  });
}

function hourly(by: string[], name: Counter): string {
  const rate = aggregate('sum', by, `rate(${series(name)}[$__rate_interval])`);
  return `${HOUR} * ${rate} and topk(${MOST_LINES}, ${spent(by, name)} > 0)`;
}

const lastDay = (): PanelBuilder =>
  graphPanel({
    title: 'Cost of the last day',
    description: `What was spent in the 24 hours before each moment, at least. The ${MOST_LINES} highest are drawn.`,
    unit: 'currencyUSD',
    lines: [[highest(spentIn('1d'))]],
    limits: ['daily-cost'],
  });

/** The graphs have a line for each profile, or for each of a profile's models. */
export function spend(lines: 'profile' | 'model'): Section {
  const [by, legend] = lines === 'model' ? [[...PROFILE, 'model'], '{{model}}'] : [PROFILE];
  return {
    title: "Spend (Hermes's estimate, not the bill)",
    strips: [
      [3, ...totals()],
      [
        8,
        graphPanel({
          title: 'Cost per hour',
          description: `The ${MOST_LINES} ${lines}s that cost most. Unpriced tokens show only in the next graph.`,
          unit: 'currencyUSD',
          lines: [[hourly(by, 'cost_usd_total'), legend]],
        }),
        graphPanel({
          title: 'Tokens per hour',
          description: `The ${MOST_LINES} ${lines}s that used most. A retry loop is a high, flat line.`,
          unit: 'short',
          lines: [[hourly(by, 'tokens_total'), legend]],
        }),
      ],
      [8, byProfile(), lastDay()],
      [7, byJob()],
      [5, byTask()],
      [7, byLabel('Model', 'model'), byLabel('Source', 'source')],
    ],
  };
}
