import { expect, test } from 'vitest';
import { NO_POLICY } from '../../../src/checks/policy/policy.js';
import { Notifier } from '../../../src/notify/notifier.js';
import { choosePaths, Links } from '../../../src/view/links.js';
import { renderPage } from '../../../src/web/site.js';
import { accepting, DAY, FIRST_DAY, MIB, newAuditor, snapshotOf } from '../../support/audits.js';
import { tempFolder } from '../../support/fixtures.js';

const HOUR = 1 / 24;
const plain = (html) =>
  html
    .replace(/<[^>]*>/g, ' ')
    .replace(/\s+/g, ' ')
    .trim();
const all = (html, pattern) => [...html.matchAll(pattern)].map(([found, part = found]) => plain(part));
const sectionOf = (html, id) => new RegExp(`<section id="${id}">[^]*?</section>`).exec(html)?.[0] ?? '';
const up = (...samples) => ({ samples: [['gateway_up', 1], ...samples] });
const deaf = up(...['connected', 'retrying'].map((state) => ['gateway_chat_platforms', 0, { state }]));

/** A server's pages, on one history. `sample` adds to it. */
function site() {
  const auditor = newAuditor(`${tempFolder()}/history.db`);
  let latest, policy;
  return {
    auditor,
    sample(profiles, day = 0, given = NO_POLICY) {
      policy = given;
      return (latest = auditor.assess(snapshotOf(profiles, { day, on: ['answers'] }), policy));
    },
    async open(name = 'fleet', query = {}) {
      const watch = { auditor, policy: () => policy, latest: async () => latest };
      return (await renderPage(name, new URLSearchParams(query), new Links(choosePaths('/metrics')), watch)).body;
    },
  };
}

const tiles = (html) => all(sectionOf(html, 'board').replace(/<svg[^]*?<\/svg>/g, ''), /<li[^]*?<\/li>/g);

test('the board has a tile for each agent, with those that nobody can reach first', async () => {
  const { sample, open } = site();
  const fleet = { well: up(), holed: { ...up(), missing: 1800 }, full: { ...up(), memory: 97 } };
  const resting = { ...up(), paused: true, fails: { answers: 'paused' } };
  sample({ ...fleet, resting, cut: up() });
  const since = ['gateway_deaf_timestamp_seconds', FIRST_DAY + 2 * DAY - 7200];
  sample({ ...fleet, resting, cut: { samples: [...deaf.samples, since] } }, 2);
  const html = await open();
  expect(tiles(html)).toEqual([
    'cut Not answering New Gateway deaf 2 h',
    'holed Urgent Trigram coverage low first seen 2 d ago',
    'full Warning Memory nearly full first seen 2 d ago',
    'resting Paused Not seen: paused',
    'well Answering',
  ]);
  expect(all(html, /<section id="(\w+)/g).slice(0, 3)).toEqual(['board', 'profiles', 'findings']);
});

test("a strip has each day's worst, a gap for a day with no sample, and nothing for a blip", async () => {
  const { sample, open } = site();
  const days = [
    [0, up()],
    [1, deaf],
    [1 + HOUR, deaf],
    [1 + 2 * HOUR, up()],
    [3, deaf],
    [3 + HOUR / 60, up()],
    [4, { ...up(), memory: 97 }],
  ];
  for (const [day, ada] of days) sample({ ada }, day);
  expect(all(await open(), /<title>(\d+ days? .*?)<\/title>/g)).toEqual([
    '10 days not seen, 2 days with neither, 1 day with an urgent finding, 1 day with a warning',
  ]);
});

test('of a large fleet no urgent tile is folded away, and no new finding', async () => {
  const { sample, open } = site();
  const fleet = (specOf) => Object.fromEntries(Array.from({ length: 60 }, (_, n) => [`bot-${n}`, specOf(n)]));
  sample(fleet((n) => (n < 30 ? deaf : { ...up(), memory: n === 59 ? 40 : 97 })));
  sample(
    fleet((n) => (n < 30 ? deaf : { ...up(), memory: 97 })),
    2,
  );
  const html = await open();
  const [shown] = sectionOf(html, 'board').split('<details');
  expect([all(shown, /<li /g).length, all(html, /<summary>(\d+ more: .*?)</g)]).toEqual([30, ['30 more: 30 warning']]);
  const unfolded = all(sectionOf(html, 'findings-warning').split('<details')[0], /<li[^]*?<\/li>/g);
  expect(unfolded.map((text) => /bot-\d+( New)?/.exec(text)[0])).toEqual(['bot-30', 'bot-31', 'bot-59 New']);
});

test('a page that is folded into a warning does not say to act now', async () => {
  const { sample, open } = site();
  const samples = [
    ['gateway_up', 0],
    ['gateway_last_alive_timestamp_seconds', FIRST_DAY - 40 * DAY],
    ...deaf.samples.slice(1),
  ];
  const { audit } = sample({ ada: { samples } });
  expect(audit.findings.map(({ severity }) => severity)).toEqual(['page', 'warning']);
  expect(plain(await open('profile', { profile: 'ada' }))).toMatch(/Look soon .* 1 warning in ada\./);
});

test('a profile whose shared gateway is dead says so, on its tile and its page', async () => {
  const { sample, open } = site();
  const served = (isUp) => ({
    samples: [
      ['gateway_up', isUp],
      ['gateway_served_by', 1, { host_profile: 'ada' }],
    ],
  });
  sample({ ada: up(), bo: served(1) });
  sample({ ada: { samples: [['gateway_up', 0]] }, bo: served(0) }, HOUR);
  expect(tiles(await open())[1]).toMatch(/^bo Not answering New Gateway down/);
  expect(plain(await open('profile', { profile: 'bo' }))).toMatch(/Act now .* Gateway down in ada/);
});

test('steps are numbered by sentence, each command can be copied, and the runbook does not repeat them', async () => {
  const { sample, open } = site();
  const [finding] = sample({ ada: { missing: 1800 } }).audit.findings;
  const html = await open('runbooks', { alert: finding.alert, profile: 'ada' });
  const [now, runbook] = html.split('id="runbook"');
  expect(all(now, /<li>(\w+ \w+|\w+,)[^<]*<div class="command"/g)).toEqual(['Stop Hermes', 'Afterwards,']);
  const commands = all(now, /<code>(.*?)<\/code> <button type="button" class="copy">/g);
  expect([commands.length, commands.at(-1)]).toEqual([
    5,
    expect.stringMatching(/ accept HermesTrigramCoverageLow --profile ada .*--until 1d$/),
  ]);
  expect([runbook.includes('>Next'), (await open('runbooks', { alert: 'HermesWalPinned' })).includes('>Next')]).toEqual(
    [false, true],
  );
});

const spent = (least, most) =>
  Object.entries({ least, most }).map(([bound, usd]) => ['spent_usd', usd, { window: '1d', bound }]);

test.each([
  ['read now', { size: 31 * MIB, memory: 55 }],
  ['last seen days ago', { fails: { memory: 'io', store: 'io' } }],
])("each chart's heading is the figure of its card, %s", async (_, today) => {
  const { auditor, sample, open } = site();
  const more = (answered, ...usd) => ({
    samples: [
      ...spent(...usd),
      ['turns', answered, { outcome: 'answered' }],
      ['memory_used_percent', 12, { file: 'user' }],
    ],
  });
  sample({ ada: more(7, 0, 0) });
  const { snapshot } = sample({ ada: { ...more(9, 0, 40), ...today } }, 4);
  const kept = (collector, days) => [
    snapshot.roots[0],
    { collector, profile: 'ada', at: FIRST_DAY, json: JSON.stringify({ days }) },
  ];
  auditor.keep([
    kept('usage', { '2026-09-14': [0, 0], '2026-09-17': [0, 40] }),
    kept('days', { '2026-09-01': 30, '2026-09-17': 12 }),
  ]);
  const html = await open('profile', { profile: 'ada' });
  const card = (label) => all(html, new RegExp(`<dt>${label}</dt>\\s*<dd[^>]*>([^]*?)</dd>`, 'g'))[0];
  const headings = all(html, /class="current">(.*?)</g);
  const labels = [
    'Size',
    'In the last 24 hours',
    'Messages',
    'Answered',
    'Trigram coverage',
    'MEMORY.md used',
    'USER.md used',
  ];
  expect([headings, headings[1]]).toEqual([labels.map(card), 'at most $40.00']);
  expect(all(html, /<text y="-10">(\S+: .*?)</g)).toEqual(
    expect.arrayContaining(['2026-09-01: 30 added', '2026-09-17: at most $40.00']),
  );
});

test.each([
  [[20, 30, 40, 50, 60, 70], 'Reaches 300.0 MiB on 2026-10-12'],
  [[20, 21, 22, 23, 24, 25], 'Reaches 300.0 MiB: not within 180 days.'],
  [[20, 20, 20, 20, 20, 200], 'too uneven for a forecast'],
  [[20, 30], 'too soon for a forecast'],
])('a store of %j MiB by the day: %s', async (sizes, words) => {
  const { sample, open } = site();
  sizes.forEach((size, day) => sample({ ada: { size: size * MIB } }, day));
  expect(plain(sectionOf(await open('profile', { profile: 'ada' }), 'charts'))).toContain(words);
});

test('the timeline names the file, and has an acceptance and the first failure to deliver', async () => {
  const { auditor, sample, open } = site();
  let day = 0;
  const channel = { name: 'ntfy', limit: 4000, send: async () => ({ cause: 'it answered 502' }) };
  const notifier = new Notifier({ auditor, channels: [channel], clock: () => FIRST_DAY + day * DAY });
  for (day of [0, HOUR, 2 * HOUR]) await notifier.round(sample({ ada: { memory: 97 } }, day));
  for (day of [3 * HOUR, 4 * HOUR])
    sample({ ada: { memory: 97 } }, day, accepting({ alert: 'HermesMemoryNearlyFull' }));
  const rows = all(sectionOf(await open(), 'timeline'), /<tr>\s*<th scope="row">[^]*?<\/tr>/g);
  expect(rows.map((row) => row.replace(/ \d{4}-.*/, ''))).toEqual(
    ['accepted', 'not delivered to ntfy', 'raised, warning'].map((what) => `Memory nearly full: MEMORY.md ada ${what}`),
  );
});
