import {
  action,
  advice,
  command,
  earlier,
  figure,
  gain,
  HERMES,
  label,
  lowest,
  metric,
  peak,
  raised,
  REPORT,
  STORE,
  text,
  threshold,
  value,
  when,
  type Area,
  type Check,
  type Expression,
  type Matchers,
  type Words,
} from './language/define.js';
import { acceptStep, BACK_UP, FREE_THE_STORE, START_AGAIN, STOP, STOP_COMMAND } from './steps.js';

const completeEnough = threshold(
  'index-completeness',
  'ratio',
  0.95,
  'An index that holds less of its expected rows counts as broken, and pages. The cjk index only warns.',
);
const withHole = threshold('coverage-with-hole', 'ratio', 0.9, 'With a broken trigram index, less coverage pages.');
const thin = threshold('coverage-thin', 'ratio', 0.5, 'With a whole index, less coverage warns.');
const veryThin = threshold('coverage-very-thin', 'ratio', 0.1, 'With a whole index, less coverage pages.');
const largeHistory = threshold(
  'coverage-min-messages',
  'count',
  1000,
  'With fewer messages that have text, thin coverage only warns.',
);
const frozenRows = threshold(
  'frozen-min-missing',
  'count',
  50,
  'An index that new messages do not reach warns only once it lacks this many rows.',
);
const frozenShare = threshold('frozen-share', 'ratio', 0.1, 'An index that takes in less of the new messages warns.');

/** Insert, update and delete. */
const SYNC_TRIGGERS = 3;
const TRIGRAM = { index: 'trigram' };

const coverage = metric('trigram_coverage_ratio');
const content = metric('content_messages');
const missing = metric('fts_missing_documents');
const rebuilding = metric('fts_rebuilding');
const incomplete = (index: Matchers): Expression => metric('fts_completeness_ratio', index).below(completeEnough);
const stale = (index: Matchers): Expression =>
  metric('fts_sync_triggers', index).below(SYNC_TRIGGERS).or(metric('fts_stale', index).is(1));

/** New messages are indexed even when the backfill is dead, so only a fall in missing documents counts. With the hold, 6 hours at most. */
const progressing = rebuilding
  .is(1)
  .and(missing.below(peak(missing, '15m')))
  .unless(lowest(rebuilding, '330m').is(1).and(earlier(rebuilding, '330m').is(1)));

const PREPARE = text`${STOP}, back the store up with ${BACK_UP}, and run`;
const optimizeStorage = text`${PREPARE} ${action`${HERMES} sessions optimize-storage`}`;
const rebuild = (table: string): Words =>
  text`${PREPARE} ${action`sqlite3 ${STORE} "INSERT INTO ${table} (${table}) VALUES ('rebuild')"`}.${START_AGAIN}`;

function remedy(index: Matchers): Words {
  const byTable = [
    { where: 'the index is `cjk`', when: { index: 'cjk' }, then: text`${optimizeStorage}.${START_AGAIN}` },
    { where: 'the index is `unicode`', when: { index: 'unicode' }, then: rebuild('messages_fts') },
  ];
  return advice(
    [
      // A rebuild by hand would not last, since new messages still would not reach the index.
      { where: 'the index is also stale', when: stale(index), then: FREE_THE_STORE },
      {
        where: '`hermes_fleet_fts_rebuilding` is 1',
        when: metric('fts_rebuilding', index).is(1),
        then: text`Hermes began a rebuild and has not finished it. Unless one is still running, run ${STOP_COMMAND}, and resume it with ${action`${HERMES} sessions optimize-storage`}.${START_AGAIN}`,
      },
      {
        where: 'the indexes are inline, and hold their own copy of the text',
        when: metric('store_info', { fts_layout: 'inline' }),
        then: text`${optimizeStorage}, which replaces the inline indexes.${START_AGAIN}`,
      },
      ...(index.index ? [] : byTable),
    ],
    rebuild('messages_fts_trigram'),
  );
}

const lacks = (index: Matchers): Words =>
  text`lacks ${figure(metric('fts_missing_documents', index), 'count')} of the ${figure(metric('fts_expected_documents', index), 'count')} rows that it should hold`;

const isVeryThin = coverage.below(veryThin).and(content.atLeast(largeHistory));
const thinByDesign = coverage.below(thin).unless(incomplete(TRIGRAM));
const byDesign = {
  hold: '30m',
  labels: { cause: 'by_design' },
  says: text`Substring search sees ${value('ratio')} of the ${figure(content, 'count')} messages that have text. The index is whole: Hermes leaves cron and subagent rows out by design.`,
  next: text`A rebuild would change nothing. If word search is enough for those sessions, run ${acceptStep('HermesTrigramCoverageLow', ' --label cause=by_design')}.`,
} as const;

const coverageLow: Check = {
  alert: 'HermesTrigramCoverageLow',
  summary: "Substring search misses much of a profile's history, because rows are missing from its index.",
  measure: ['Coverage', 'ratio'],
  levels: [
    {
      severity: 'page',
      hold: '30m',
      labels: { cause: 'missing_rows' },
      when: coverage
        .below(withHole)
        .and(incomplete(TRIGRAM))
        .excusedBy(progressing.and(metric('fts_rebuilding', TRIGRAM))),
    },
    {
      ...byDesign,
      severity: 'page',
      marker: 'demote-by-design',
      summary: "Substring search sees almost none of a profile's history, by design.",
      when: thinByDesign.and(isVeryThin).excusedBy(progressing.and(metric('fts_rebuilding', TRIGRAM))),
    },
    {
      ...byDesign,
      severity: 'warning',
      summary: "Substring search sees little of a profile's history, by design.",
      when: thinByDesign.unless(isVeryThin),
    },
  ],
  says: text`The trigram index ${lacks(TRIGRAM)}, so substring search misses much of the history.`,
  next: remedy(TRIGRAM),
  runbook: [
    'Substring search, which also serves Chinese, Japanese and Korean text, sees only part of the history. Coverage is trigram documents over messages that have text and are not tool output. It is above 100% where the index also holds those other rows.',
    "**`missing_rows`**: the index is broken. Hermes's `doctor` and SQLite's `integrity_check` both miss this, and `sessions optimize-storage` mends only an inline index, on which the SQL rebuild succeeds and changes nothing. [Stop the profile](#stopping-a-profile-for-maintenance) first. A rebuild does not page while its missing rows are falling, for 6 hours at most, and the alert resolves once they are really gone.",
    '**`by_design`**: the index is whole. Since schema 29 Hermes leaves cron sessions out of it, and since 30 subagent sessions too. Word search still covers them. If that is enough for a profile, accept the alert as above.',
    'Or demote the page to a warning for every host, and reload Prometheus:',
    "```sh\nsed -i '/demote-by-design/s/page/warning/' alerts/search.rules.yml\n```",
  ],
  explains: [
    {
      when: { cause: 'missing_rows' },
      alerts: ['HermesSearchIndexIncomplete', 'HermesSearchIndexFrozen'],
      labels: TRIGRAM,
    },
  ],
};

const gained = (figures: Expression): Expression => gain(figures, '6h');
const documents = metric('fts_documents');
const expected = metric('fts_expected_documents');
const deferrals = metric('fts_rebuild_deferrals');
const fallsBehind = gained(expected)
  .above(0)
  .and(gained(documents).below(gained(expected).times(frozenShare)));
/** An index does not thaw because no more messages come. */
const staysBehind = raised('HermesSearchIndexFrozen', ['root', 'profile', 'index']).unless(gained(documents).above(0));

export const search: Area = {
  name: 'search',
  title: 'Search',
  file: 'search',
  checks: [
    coverageLow,
    {
      alert: 'HermesSearchIndexIncomplete',
      summary: 'A search index lacks rows that it is meant to hold.',
      measure: ['Rows held', 'ratio'],
      levels: [
        { severity: 'page', hold: '30m', when: incomplete({ index: { not: 'cjk' } }).excusedBy(progressing) },
        {
          severity: 'warning',
          hold: '30m',
          summary: 'The optional cjk index lacks rows that it is meant to hold.',
          when: incomplete({ index: 'cjk' }).excusedBy(progressing),
        },
      ],
      says: text`The ${label('index')} index ${lacks({})}.`,
      worsens: { by: missing },
      next: remedy({}),
      runbook: [
        'Coverage can be above 100% all the same, since empty messages get documents too. [Stop the profile](#stopping-a-profile-for-maintenance) before a rebuild. Only Hermes has the tokenizer for `cjk`, so SQL cannot rebuild that one.',
      ],
    },
    {
      alert: 'HermesSearchIndexFrozen',
      summary: 'New messages are not reaching a search index.',
      measure: ['Rows missing', 'count'],
      levels: [
        {
          severity: 'warning',
          hold: '5m',
          when: missing.atLeast(frozenRows).and(fallsBehind.or(staysBehind)),
        },
      ],
      says: text`New messages are not reaching the ${label('index')} index, which now lacks ${value('count')} rows.`,
      worsens: {},
      next: remedy({}),
      runbook: [
        'This is a hole while it is still small. It compares with 6 hours ago. On the profile dashboard, expected documents climb and documents lie flat.',
      ],
    },
    {
      alert: 'HermesSearchIndexStale',
      summary: 'Hermes has stopped keeping a search index up to date.',
      levels: [
        { severity: 'page', hold: '15m', when: stale({ index: { not: 'cjk' } }) },
        {
          severity: 'warning',
          hold: '15m',
          summary: 'Hermes has stopped keeping the optional cjk index up to date.',
          when: stale({ index: 'cjk' }),
        },
      ],
      says: [
        text`The ${label('index')} index ${when(metric('fts_stale').is(1), 'is marked stale', 'has lost a sync trigger')}, so new messages do not reach it.`,
        when(deferrals.above(0), text` Times that Hermes has put its rebuild off: ${figure(deferrals, 'count')}.`),
      ],
      next: FREE_THE_STORE,
      runbook: [
        'Hermes rebuilds a stale index by itself, but puts that off for as long as another process holds the store: a dashboard, a desktop app, a forgotten SQL shell. `hermes doctor` counts those, and does not list them. If the alert stays, [stop the profile](#stopping-a-profile-for-maintenance) and run `hermes sessions repair`.',
        'For `cjk` it usually means that Hermes started without `lib/libfts5_cjk.so`.',
      ],
      explains: [
        { alerts: ['HermesSearchIndexIncomplete', 'HermesSearchIndexFrozen'] },
        { when: TRIGRAM, alerts: ['HermesTrigramCoverageLow'], labels: { cause: 'missing_rows' } },
      ],
    },
    {
      alert: 'HermesSearchIndexMalformed',
      summary: 'SQLite finds fault with a search index.',
      levels: [{ severity: 'warning', hold: '5m', when: metric('store_integrity_ok', { part: 'fts' }).is(0) }],
      says: 'SQLite finds fault with a search index. No message is lost.',
      next: text`Try a search in Hermes. If it fails, run ${STOP_COMMAND}, and then ${action`${HERMES} sessions repair`}. Confirm with ${command`${REPORT} --collector.integrity`}.${START_AGAIN}`,
      runbook: [
        'The check failed on two connections. SQLite versions disagree about this, so it never pages. `sessions repair` exits 0 even when it fails, so confirm with `hermes-fleet-exporter report --collector.integrity`.',
      ],
    },
  ],
};
