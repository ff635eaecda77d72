import fs from 'node:fs';
import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import stringWidth from 'string-width';
import { describe, expect, test } from 'vitest';
import { FIGURES, SECTIONS } from '../../../src/audit/figures.js';
import { findCheck } from '../../../src/checks/catalogue/index.js';
import { code } from '../../../src/system/phrase.js';
import { NO_POLICY } from '../../../src/checks/policy/policy.js';
import { oneLine } from '../../../src/system/text.js';
import { renderReport } from '../../../src/view/layouts.js';
import { renderMarkdown } from '../../../src/view/markdown.js';
import { wrapPhrase } from '../../../src/view/text.js';
import { formatChange } from '../../../src/view/values.js';
import { answeringLine } from '../../../src/view/verdict.js';
import { accepting, auditOf, dailyCheck, FIRST_DAY, MIB, reports } from '../../support/audits.js';

const text = (audit, quiet) => renderReport(audit, { format: 'text', quiet });
const markdown = (audit) => renderReport(audit, { format: 'markdown' });
const flat = (audit) => text(audit).replace(/\s+/g, ' ');
const verdict = (audit) => text(audit).split('\nHermes fleet')[0].replace('\n', ' ');
const fleetOf = (count, specOf) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`bot-${n}`, specOf(n)]));

const hole = { missing: 1800 };
const spent = (cost, tokens, unpriced) => ({
  samples: [
    ['session_cost_usd', cost, { window: '7d' }],
    ...(cost ? ['least', 'most'] : ['least']).map((bound) => ['spent_usd', cost, { window: '7d', bound }]),
    ['session_cost_usd', 999, { window: 'all' }],
    ['session_tokens', tokens, { window: '7d', kind: 'input' }],
    ['session_unpriced_tokens', unpriced, { window: '7d' }],
  ],
  notes: { spenders: { models: [{ name: `m${tokens}`, cost, tokens, unpricedTokens: unpriced }], sources: [] } },
});
const job = (job_id) => [
  ['cron_jobs', 1, { state: 'scheduled' }],
  ['cron_job_delivery_failed', 0, { job_id }],
  ['cron_job_failed', 1, { job_id }],
];

describe('the verdict', () => {
  test.each([
    [{ ada: {}, bo: {} }, {}, 'OK: no findings in 2 profiles.'],
    [{ ada: hole, bo: { memory: 97 } }, {}, 'URGENT: 1 urgent finding and 1 warning in 2 profiles.'],
    [{ ada: { paused: true }, bo: {} }, {}, 'UNKNOWN: 1 of 2 profiles paused and not looked at.'],
    [{ ada: { paused: true }, bo: hole }, {}, 'URGENT: 1 urgent finding in 2 profiles (1 paused).'],
    [
      { ada: hole },
      { policy: accepting({ alert: 'HermesTrigramCoverageLow' }) },
      'OK: no findings in 1 profile; 1 accepted.',
    ],
    [{ ada: hole, bo: {} }, { profile: 'bo' }, 'OK: no findings in bo.'],
  ])('case %#', (fleet, options, expected) => {
    const audit = auditOf(fleet, options);
    expect(verdict({ audit: { ...audit, off: [] } })).toBe(expected);
  });

  test('with a usual collector off, it speaks only of what was looked at, and says how to turn it on', () => {
    const audit = auditOf({ ada: hole }, { off: ['store'] });
    expect(verdict(audit)).toBe('OK: no findings in what was looked at.');
    for (const flag of ['collector.store', 'collector.pages', 'collector.integrity'])
      expect(text(audit)).toContain(`add \`--${flag}\``);
  });

  test('a blind report never reads as well, in any form', () => {
    const audit = auditOf({ ada: { paused: true } });
    for (const output of [text(audit), text(audit, true), markdown(audit)]) {
      expect(output).toMatch(/^(## )?UNKNOWN: paused and not looked at\./);
      expect(output).not.toMatch(/no findings/i);
    }
  });
});

test('one cause is one entry, and accepted findings and notices stand apart', () => {
  const policy = accepting(
    { alert: 'HermesMemoryNearlyFull', reason: 'known', until: { text: '2027-03-01', endsAt: 2e9 } },
    { alert: 'HermesWalPinned', profile: 'zed' },
  );
  const audit = auditOf({ ada: { ...hole, memory: 97 } }, { policy });
  expect(audit.findings.map(({ explained_by }) => explained_by)).toEqual([undefined, 'HermesTrigramCoverageLow']);
  expect(text(audit).match(/^(Findings|Accepted|Notices|Steps: .*|[A-Z]+ +ada: [\w ]+|Profile(?= ))/gm)).toEqual([
    'Findings',
    'URGENT  ada: Trigram coverage low',
    'Accepted',
    'WARNING  ada: Memory nearly full',
    'Notices',
    'Steps: HermesTrigramCoverageLow in ada',
    'Profile',
  ]);
  for (const words of [
    'also explains HermesSearchIndexIncomplete',
    'Accepted until 2027-03-01: known.',
    'profile zed, which was not found',
  ])
    expect(flat(audit)).toContain(words);
});

test('without a comparison, --quiet tells every open finding and nothing else', () => {
  expect(text(auditOf({ ada: {} }), true)).toBe('');
  expect(text(auditOf({ ada: { memory: 97 } }, { policy: accepting({ alert: 'HermesMemoryNearlyFull' }) }), true)).toBe(
    '',
  );
  expect(text(auditOf({ ada: { memory: 97 } }), true)).toMatch(/^Steps: HermesMemoryNearlyFull in ada$/m);
});

test('what did not fit the line of a job is given under that job', () => {
  const failing = (job_id, seconds) => [
    ...job(job_id),
    ['cron_job_period_seconds', seconds, { job_id }],
    ['cron_job_failure_streak', 3, { job_id }],
    ['cron_job_last_run_timestamp_seconds', FIRST_DAY - 30, { job_id }],
  ];
  const audit = auditOf({
    ada: { samples: [...failing('a'.repeat(12), 60), ...failing('b'.repeat(12), 7200).slice(1)] },
  });
  expect(flat(audit)).toMatch(/- job a+ in ada: It runs every 60 s.* - job b+ in ada: It runs every 2 h/);
});

test('changes lead as the audits write them, and old figures and findings are marked', () => {
  const check = dailyCheck();
  check({ ada: { ...hole, size: 20 * MIB }, bo: {} });
  const grown = check({ ada: { size: 28.5 * MIB, messages: 6000, missing: 2800 }, bo: {} });
  expect(flat(grown)).toContain('24 h ago: +8.5 MiB, +2,000 messages, +0 indexed.');
  expect(markdown(grown)).toMatch(/^\| ada .*\| +6,000 \(\+2,000\) \|/m);

  const blind = check({ ada: { paused: true, size: 28.5 * MIB }, bo: {} });
  expect(text(blind)).toMatch(/^ada .* 6,000\* /m);
  for (const words of ['as it was last seen, 24 h ago', 'old: last seen 24 h ago)', 'in the 1 store seen both times'])
    expect(flat(blind)).toContain(words);
});

test.each([
  [0.0004, 'ratio', undefined],
  [-0.123, 'ratio', '-12.3 pt'],
  [2.5, 'percent', '+2.5 pt'],
  [0.001, 'usd', undefined],
  [-2941, 'count', '-2,941'],
  [500, 'time', undefined],
])('a change of %d in %s reads as %s', (change, unit, expected) => expect(formatChange(change, unit)).toBe(expected));

test("spend is the week's, unpriced is never free, and the estimate is remarked on once", () => {
  const fleet = { ada: spent(12.5, 2e6, 0), bo: spent(0, 3e6, 3e6), cy: spent(1, 4e6, 1e6) };
  const audit = auditOf(fleet);
  expect(flat(audit)).toContain(
    "$13.50 in 7 days; an unknown amount this month. 4M tokens of the week's sessions had no price.",
  );
  expect(flat(audit)).toContain('ada $12.50, cy $1.00+ and bo unpriced. Top model of new sessions: m2000000 in ada');
  const unpriced = auditOf(fleet, { profile: 'bo' });
  for (const output of [text(audit), markdown(audit), text(unpriced), markdown(unpriced)]) {
    expect(output).not.toContain('$0');
    expect(output.match(/estimate/g)).toHaveLength(1);
  }
  expect(flat(auditOf({ bo: fleet.bo }))).toMatch(/Spend 3M tokens by .*, none with a price\./);
});

test('the top model is that of the whole fleet, and not the top pair of model and profile', () => {
  const using = (name, cost) => ({
    ...spent(cost, 1e6, 0),
    notes: { spenders: { models: [{ name, cost, tokens: 1e6, unpricedTokens: 0 }], sources: [] } },
  });
  expect(flat(auditOf({ ada: using('rare', 5), bo: using('common', 4), cy: using('common', 3) }))).toContain(
    'Top model of new sessions: common in bo and 1 more, $7.00',
  );
});

test('coverage over 100% stays in the JSON, and people see that search sees everything', () => {
  const audit = auditOf({ ada: { noStore: true, samples: [['trigram_coverage_ratio', 3.79]] } });
  expect([
    audit.profiles[0].trigram_coverage_ratio,
    /^ada .* 100\.0%/m.test(text(audit)),
    text(audit).includes('379'),
  ]).toEqual([3.79, true, false]);
});

test('a sum that lacks a profile is no total', () => {
  const audit = auditOf({ ada: spent(2, 1e6, 0), bo: { fails: { usage: 'io', disk: 'io' } } });
  expect(audit.totals).toMatchObject({ week_cost_usd: null, home_bytes: null, messages: 8000 });
  expect(flat(audit)).toMatch(/Spend .*at least \$2\.00 in 7 days.* Disk At least 20\.0 MiB/);
});

test("it says how to get jobs' names, only while there are jobs that lack them", () => {
  const named = [...job('a1'), ['cron_job_info', 1, { job_id: 'a1', name: 'morning news' }]];
  const outputs = [[], job('a1'), named].map((samples) => text(auditOf({ ada: { samples } }, { profile: 'ada' })));
  expect(outputs.map((output) => output.includes('--cron.job-names'))).toEqual([false, true, false]);
  expect(outputs[2]).toContain('a1 (morning news)');
});

test("the index's share, the integrity verdict and older schemas are shown", () => {
  const surveyed = (schema, isSound) => ({
    samples: [
      ['store_schema_version', schema],
      ['store_part_bytes', 3 * MIB, { part: 'fts_trigram' }],
      ['store_part_bytes', MIB, { part: 'messages' }],
      ['store_integrity_ok', isSound, { part: 'data' }],
    ],
  });
  const audit = auditOf({ ada: surveyed(30, 1), bo: surveyed(26, 0) }, { on: ['pages', 'integrity'] });
  for (const words of ['75.0% of ada', 'Sound in 1 profile; data damaged in bo.', 'Behind version 30: bo at 26.'])
    expect(flat(audit)).toContain(words);
  expect(text(audit)).not.toMatch(/add `--collector\.(pages|integrity)/);
});

test.each([1, 15, 150])('%d profiles fit 80 columns and a screen or two, and Markdown has them all', (count) => {
  const check = dailyCheck();
  const fleet = (day) =>
    fleetOf(count, (n) => ({
      memory: 97,
      messages: 1e6 + day * n,
      size: (200 + day) * MIB,
      ...spent(100 + n, 1e9, 0),
    }));
  check(fleet(0));
  const audit = check(fleet(1));
  const lines = text(audit).split('\n');
  expect(lines.filter((line) => stringWidth(line) > 80 && !line.trim().startsWith('HERMES_HOME='))).toEqual([]);
  expect(lines.length).toBeLessThan(count === 1 ? 50 : 80);
  expect(markdown(audit).match(/^\| bot-\d+ /gm)).toHaveLength(count);
});

test('a month with no use cost nothing, though the week had tokens with no price', () => {
  const month = ['least', 'most'].map((bound) => ['spent_usd', 0, { window: 'month', bound }]);
  const audit = auditOf({ ada: { samples: [...spent(0, 3e6, 3e6).samples, ...month] } }, { profile: 'ada' });
  expect(flat(audit)).toContain('In the last 7 days unpriced This month $0.00');
});

test('each finding takes a line or two, and no sentence of it is lost', () => {
  const audit = auditOf({ ['long-name-'.repeat(3)]: hole, bo: { memory: 97, size: 600 * MIB, samples: job('a1') } });
  const [, findings] = text(audit).split('\n\n');
  const entries = findings.split(/\n(?=[A-Z])/).slice(1);
  expect([entries.length, entries.filter((entry) => entry.split('\n').length > 2)]).toEqual([4, []]);
  for (const { summary } of audit.findings.filter(({ explained_by }) => !explained_by))
    for (const sentence of summary.split(/(?<=\.) /)) expect(flat(audit)).toContain(sentence);
  expect(text(audit)).not.toMatch(/first seen/i);
});

test.each([1, 4, 5, 150])('a healthy home of %d takes 15 lines at most, after a week too', (count) => {
  const report = reports();
  const fleet = (day) => fleetOf(count, (n) => ({ messages: 4000 + 100 * day, ...spent(2 + n, 1e6, 0) }));
  const { audit, past } = [0, 6, 7].map((day) => report(fleet(day), { day })).at(-1);
  const output = text({ audit: { ...audit, off: [] }, past });
  expect(output).toMatch(/^OK: no findings in \d+ profile[^]*\nbot-0 /);
  expect(output.trimEnd().split('\n').length).toBeLessThanOrEqual(15);
});

test('a table of changes leaves out the profiles that have none', () => {
  const tableAfter = (messages) => {
    const report = reports();
    report({ ada: { memory: 97 }, bo: {} });
    return /^Last day.*\n([^]*?)\n\n/m.exec(text(report({ ada: { memory: 97 }, bo: { messages } }, { day: 1 })))?.[1];
  };
  expect([tableAfter(4000), tableAfter(4002)]).toEqual([undefined, expect.stringMatching(/^bo +0 +\+2 [^\n]*$/)]);
});

test('the Markdown has what changed, what stands, and one table with the worst first', () => {
  const check = dailyCheck();
  const model = (name) => ({ samples: [['model_info', 1, { model: name, provider: 'auto' }]] });
  check({ ada: model('small'), bo: { memory: 97 }, cy: {} });
  const post = markdown(check({ ada: model('large'), bo: {}, cy: hole }));
  expect(post).toMatch(
    /### What changed[^]*model from small to large[^]*RESOLVED.* bo: [^]*### What stands\n\n.* cy: /,
  );
  expect(post.match(/^\| [a-z]+|^\| :/gm)).toEqual(['| :', '| cy', '| ada', '| bo']);
});

describe('the count of agents', () => {
  const on = ['answers'];
  const up = (...samples) => ({ samples: [['gateway_up', 1], ...samples] });
  const stuck = (hours, answeredAgo) =>
    up(
      ['turn_waiting_timestamp_seconds', FIRST_DAY - 3600 * hours, { waits_for: 'tool' }],
      ['last_answer_timestamp_seconds', FIRST_DAY - 3600 * answeredAgo],
    );
  const paused = { ...up(), paused: true, fails: { answers: 'paused' } };
  test.each([
    [{ ada: up(), bo: up(), cy: {} }, '2 of 2 agents answering.'],
    [{ ada: up(), bo: up(), cy: { fails: { gateway: 'permission' } } }, '2 of 3 agents answering; 1 not seen.'],
    [{ ada: paused, bo: paused }, 'Cannot tell who is answering: 2 paused.'],
    [{ ada: up(), bo: paused }, '1 of 2 agents answering; 1 paused.'],
    [{ ada: up(), bo: stuck(25, 26) }, '1 of 2 agents answering; not bo.'],
    [{ ada: up(), bo: stuck(25, 1) }, '2 of 2 agents answering.'],
    [{ ada: up(), bo: up(['store_refuses_messages', 1]) }, '1 of 2 agents answering; 1 not seen.'],
  ])('case %#', (fleet, expected) => expect(answeringLine(auditOf(fleet, { on }))).toBe(expected));
});

test('of a large fleet, the table has the profiles that need a look', () => {
  const output = text(
    auditOf(fleetOf(150, (n) => ({ 149: hole, 77: { paused: true }, 99: { size: 90 * MIB } })[n] ?? {})),
  );
  expect(output.match(/^bot-\d+/gm).slice(0, 3)).toEqual(['bot-149', 'bot-77', 'bot-99']);
  expect(output).toMatch(/^135 more\nTotal .* -/m);
});

test('a command is never broken, and one that is too long for a line stands alone', () => {
  const long = `ls /${'long\\ '.repeat(30)}state.db`;
  expect(wrapPhrase(['Stop it, and run ', code(long), '. Then wait.'], 80, '  ')).toEqual([
    '  Stop it, and run',
    `    ${long}`,
    '  Then wait.',
  ]);
  expect(wrapPhrase(['word '.repeat(14), code('hermes gateway restart'), '.'], 80)[1]).toBe(
    '`hermes gateway restart`.',
  );
});

describe('text from disk stays text', () => {
  const pieces = [
    ...'\\`*_~|<>[]()!#&@:$-+=.{}^ \n\r\t\x1b\u202e\u2028a1',
    '**',
    '``',
    '<b>',
    '&lt;',
    'http://a.example',
    'www.a.example',
    'a@b.example',
    ':smile:',
    '1. ',
    '---',
  ];
  const hostile = fc
    .array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 10 })
    .map((chosen) => chosen.join(''));
  const parser = new MarkdownIt({ html: true, linkify: true });
  const inlines = (source) => parser.parse(source, {}).flatMap(({ children }) => (children ? [children] : []));
  const shown = (children) => children.map(({ content }) => content).join('');
  const bare = (words) => words.replace(/[\s`]/g, '').replaceAll('\\\\u007c', '\\|');

  test('in Markdown, in a cell, an item and a paragraph', () => {
    const property = fc.property(hostile, (words) => {
      fc.pre(words.trim() !== '');
      const table = { columns: [{ heading: 'A' }, { heading: 'B' }], rows: [[{ text: words }, { text: 'end' }]] };
      const source = renderMarkdown([
        { kind: 'table', table },
        { kind: 'list', items: [words] },
        { kind: 'text', text: words },
      ]);
      const parts = inlines(source);
      expect(parts.map((children) => bare(shown(children)))).toEqual(
        ['A', 'B', words, 'end', words, words].map((one) => bare(oneLine(one))),
      );
      expect(parts.flat().filter(({ type }) => !['text', 'code_inline'].includes(type))).toEqual([]);
      expect(parts.flat().filter(({ type, content }) => type === 'text' && /@|:\w+:|www\./.test(content))).toEqual([]);
    });
    fc.assert(property, { seed: 14, numRuns: 600 });
  });

  test('wherever a report shows it', () => {
    const evil = '<img src=x> [a](http://a.example) @all\x1b[2J\n# \u202e|';
    const samples = [
      ...job(evil),
      ['model_info', 1, { model: evil, provider: evil }],
      ['gateway_platform_up', 0, { platform: evil }],
    ];
    const notes = { spenders: { models: [{ name: evil, cost: 1, tokens: 1, unpricedTokens: 0 }], sources: [] } };
    for (const profile of [undefined, 'ada']) {
      const audit = auditOf(
        { ada: { samples, notes }, bo: {} },
        { profile, hostname: evil, paths: { hermes: evil }, policy: NO_POLICY },
      );
      audit.roots[0].ignored = [{ name: evil, reason: 'invalid_name' }];
      expect(text(audit)).not.toMatch(/(?!\n)[\p{Cc}\p{Bidi_Control}]/u);
      expect(parser.render(markdown(audit))).not.toMatch(/<(img|a|h1)\b/);
    }
  });
});

test('every figure is in one section and in the manual, and is coloured by checks that exist', () => {
  expect(SECTIONS.flatMap(({ keys }) => keys)).toEqual(Object.keys(FIGURES).filter((key) => !FIGURES[key].isHidden));
  expect(Object.values(FIGURES).flatMap(({ alerts = [] }) => alerts.filter((alert) => !findCheck(alert)))).toEqual([]);
  const manual = fs.readFileSync('docs/report.md', 'utf8');
  const general = (key) => key.replace(/^home_\w+_bytes$/, 'home_PART_bytes');
  expect(Object.keys(FIGURES).filter((key) => !manual.includes(`\`${general(key)}\``))).toEqual([]);
});
