import type { Audit, Job, ProfileRow, Spender } from '../audit/audit.js';
import { FIGURES, HEADLINE_CHANGES, TREND_KEYS, type FigureKey } from '../audit/figures.js';
import { placeName } from '../audit/narrow.js';
import { lastSeen } from '../audit/rows.js';
import { MAX_MISSED_RUNS } from '../hermes/cron/progress.js';
import { placeKey } from '../sampling/snapshot.js';
import { UNKNOWN } from '../system/format.js';
import { groupBy, sum } from '../system/values.js';
import { figureCell, totalCell, totalChange, type Cell } from './cells.js';
import { formatChange, formatCost, formatValue } from './values.js';

export interface Column {
  heading: string;
  /** Aligned left. Figures are aligned right. */
  isText?: boolean;
  /** Left out of a terminal that is too narrow for it. */
  isOptional?: boolean;
}

/** The first cell of each row names it. */
export interface Table {
  columns: Column[];
  rows: Cell[][];
  total?: Cell[];
}

const PROFILE: Column = { heading: 'Profile', isText: true };

/** Those of these figures that some profile has. */
export function knownKeys(rows: ProfileRow[], keys: FigureKey[]): FigureKey[] {
  return keys.filter((key) => rows.some((row) => lastSeen(row, (FIGURES[key].bounds?.[0] ?? key) as FigureKey, 0)));
}

export function figuresTable(audit: Audit, keys: FigureKey[], rows: ProfileRow[]): Table {
  const hasTotal = audit.profiles.length > 1 && keys.some((key) => FIGURES[key].hasTotal);
  return {
    columns: [PROFILE, ...keys.map((key) => ({ heading: FIGURES[key].heading, isText: FIGURES[key].unit === 'text' }))],
    rows: rows.map((row) => [{ text: placeName(audit, row) }, ...keys.map((key) => figureCell(audit, row, key))]),
    total: hasTotal ? [{ text: 'Total' }, ...keys.map((key) => totalCell(audit, key))] : undefined,
  };
}

/** The profiles whose headline figures have changed, the largest change of size first. */
export function changedProfiles({ profiles }: Audit): ProfileRow[] {
  const growth = ({ change }: ProfileRow): number => Math.abs(change?.size_bytes ?? 0);
  return profiles
    .filter(({ change }) => HEADLINE_CHANGES.some((key) => change?.[key]))
    .sort((a, b) => growth(b) - growth(a));
}

export function changesTable(audit: Audit, rows: ProfileRow[]): Table {
  const keys = HEADLINE_CHANGES.filter(
    (key, position) => position < 3 || totalChange(audit, key) || rows.some((row) => row.change?.[key]),
  );
  const cell = (change: number | null | undefined, key: FigureKey): Cell => ({
    text: typeof change === 'number' ? (formatChange(change, FIGURES[key].unit) ?? '0') : UNKNOWN,
  });
  return {
    columns: [PROFILE, ...keys.map((key, position) => ({ heading: FIGURES[key].heading, isOptional: position >= 3 }))],
    rows: rows.map((row) => [{ text: placeName(audit, row) }, ...keys.map((key) => cell(row.change?.[key], key))]),
  };
}

function jobName({ jobs }: ProfileRow, id: string): string {
  const name = jobs.find(({ job_id }) => job_id === id)?.name;
  return name ? `${id} (${name})` : id;
}

function jobResult({ failed, delivery_failed, failure_streak, last_run_at }: Job): Cell {
  if (failed)
    return { text: failure_streak && failure_streak > 1 ? `failed x${failure_streak}` : 'failed', tone: 'warn' };
  if (delivery_failed) return { text: 'not sent', tone: 'warn' };
  return { text: last_run_at === null ? UNKNOWN : 'ok' };
}

function nextRun({ running_since, schedule_broken, next_run_at }: Job, now: number): Cell {
  if (running_since !== null) return { text: 'running' };
  return schedule_broken ? { text: 'never', tone: 'warn' } : { text: formatValue(next_run_at, 'time', now) };
}

export function jobsTable(row: ProfileRow, now: number): Table {
  const headings = ['Last run', 'Next run', 'Output', 'Ran', 'Failed', 'Missed'].map((heading) => ({ heading }));
  const columns = [{ heading: 'Job', isText: true }, { heading: 'Result', isText: true }, ...headings];
  return {
    columns,
    rows: row.jobs.map((job) => [
      { text: jobName(row, job.job_id) },
      jobResult(job),
      { text: formatValue(job.last_run_at, 'time', now) },
      nextRun(job, now),
      {
        text:
          ['silent', 'empty', 'none'].find((kind) => kind === job.newest_output) ??
          formatValue(job.last_output_at, 'time', now),
      },
      ...[job.completed_runs, job.failed_runs].map((runs) => ({
        text: formatValue(runs, 'count', now),
      })),
      {
        text: job.missed_runs === MAX_MISSED_RUNS ? `${MAX_MISSED_RUNS}+` : formatValue(job.missed_runs, 'count', now),
      },
    ]),
  };
}
export const JOBS_NOTE =
  'Output is when a run last gave something to read, unless the newest was silent on purpose, empty or left none. Ran and Failed count the last 24 hours.';

export function platformsTable({ platforms }: ProfileRow): Table {
  const columns = ['Platform', 'State'].map((heading) => ({ heading, isText: true }));
  return {
    columns,
    rows: platforms.map(({ platform, up }): Cell[] => [
      { text: platform },
      up ? { text: 'connected' } : { text: 'down', tone: 'warn' },
    ]),
  };
}

export interface OwnedSpender extends Spender {
  row: ProfileRow;
  /** With a job's name, where that is known. */
  title: string;
  /** Other profiles that share it. */
  others: number;
}

/** A model or a task is added up over the profiles, and `row` is the one where it spent most. */
export function largestSpenders(rows: ProfileRow[], kind: Spender['kind'], count: number): OwnedSpender[] {
  const byCost = (a: Spender, b: Spender): number => b.cost_usd - a.cost_usd || b.tokens - a.tokens;
  const all = rows
    .flatMap((row) =>
      row.spenders.map((one) => ({ ...one, row, title: kind === 'job' ? jobName(row, one.name) : one.name })),
    )
    .filter((one) => one.kind === kind && (one.tokens > 0 || one.cost_usd > 0))
    .sort(byCost);
  return [
    ...groupBy(all, ({ name, row }) =>
      kind === 'model' || kind === 'task' ? name : `${placeKey(row)} ${name}`,
    ).values(),
  ]
    .flatMap((own) => {
      const total = (key: 'cost_usd' | 'tokens' | 'unpriced_tokens'): number => sum(own.map((one) => one[key]));
      return own.slice(0, 1).map((one) => ({
        ...one,
        others: own.length - 1,
        cost_usd: total('cost_usd'),
        tokens: total('tokens'),
        unpriced_tokens: total('unpriced_tokens'),
      }));
    })
    .sort(byCost)
    .slice(0, count);
}

export function ownerOf(audit: Audit, { row, others }: OwnedSpender): string {
  return `${placeName(audit, row)}${others > 0 ? ` and ${others} more` : ''}`;
}

export function spendersTable(audit: Audit, rows = audit.profiles): Table {
  const owner = rows.length > 1 ? [PROFILE] : [];
  const spenders = (['model', 'source', 'job', 'task'] as const).flatMap((kind) => {
    const own = largestSpenders(rows, kind, 5);
    // The main task alone would only repeat the total.
    return kind === 'task' && own.length < 2 ? [] : own;
  });
  return {
    columns: [
      { heading: 'Spender', isText: true },
      { heading: 'Cost' },
      { heading: 'Kind', isText: true },
      ...owner,
      { heading: 'Tokens' },
    ],
    rows: spenders.map((spender) => [
      { text: spender.title },
      { text: formatCost(spender.cost_usd, spender.unpriced_tokens) },
      { text: spender.kind },
      ...owner.map(() => ({ text: ownerOf(audit, spender), leadsTo: spender.row })),
      { text: formatValue(spender.tokens, 'tokens', 0) },
    ]),
  };
}

/** Each profile's change over a day or a week, where the history has one. */
export function trendTable(audit: Audit, span: 'day' | 'week', rows = audit.profiles): Table {
  const spent = `spent_${span}_usd` as const;
  const cells = (row: ProfileRow): Cell[] => [
    { text: placeName(audit, row), leadsTo: row },
    ...TREND_KEYS.map((key) => {
      const change = row.trend[span]?.[key];
      return { text: change === undefined ? UNKNOWN : (formatChange(change, FIGURES[key].unit) ?? '0') };
    }),
    { ...figureCell(audit, row, spent), change: undefined },
  ];
  return {
    columns: [
      { heading: `Last ${span}`, isText: true },
      ...TREND_KEYS.map((key) => ({ heading: FIGURES[key].heading })),
      { heading: 'Spent' },
    ],
    rows: rows.filter(({ trend }) => TREND_KEYS.some((key) => trend[span]?.[key])).map(cells),
  };
}
