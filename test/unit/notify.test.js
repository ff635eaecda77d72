import { expect, test } from 'vitest';
import { NO_POLICY } from '../../src/checks/policy/policy.js';
import { composeMessage } from '../../src/notify/message.js';
import { Notifier } from '../../src/notify/notifier.js';
import { renderReport } from '../../src/view/layouts.js';
import { accepting, auditOf, dailyCheck, FIRST_DAY, MIB, newAuditor, snapshotOf } from '../support/audits.js';
import { seeded } from '../support/seeded.js';

/** A notifier on a clock of minutes. `told` has a line for each piece of news that arrived. */
function watch(options, auditor = newAuditor()) {
  const world = { minute: 0, told: [], messages: [], beats: 0, isDown: false, attempts: 0 };
  const send = async ({ findings, ...message }) => {
    world.attempts++;
    if (world.isDown) return { cause: 'HTTP 503', waitSeconds: world.waitSeconds };
    world.messages.push(message);
    world.told.push(...findings.map(({ news, alert, profile }) => `${news} ${alert} ${profile}`));
  };
  let [notifier, now] = [];
  world.restart = () => {
    const heartbeat = async () => void world.beats++;
    notifier = new Notifier({
      auditor,
      channels: [{ name: options?.name ?? 'url', limit: 3400, send }],
      heartbeat,
      clock: () => now,
      ...options,
    });
  };
  world.restart();
  /** Returns what was told meanwhile. */
  world.pass = async (minutes, fleet, { every = 1, policy = NO_POLICY } = {}) => {
    const start = world.told.length;
    for (const end = world.minute + minutes; world.minute < end; world.minute += every) {
      const snapshot = snapshotOf(fleet, { day: world.minute / 1440 });
      now = snapshot.takenAt;
      const judged = auditor.assess(snapshot, policy);
      await notifier.round(judged);
      notifier.markFindings((world.audit = judged.audit));
    }
    return world.told.slice(start);
  };
  return world;
}

const gateway = (up) => ({ samples: [['gateway_up', up]] });
const [up, down] = [{ ada: gateway(1) }, { ada: gateway(0) }];
const DOWN = 'HermesGatewayDown ada';

test('a healthy fleet and a restart are silent, and a death is told once, then reminded of, then resolved', async () => {
  const { pass } = watch();
  expect([await pass(5, up), await pass(1, down), await pass(10, up)]).toEqual([[], [], []]);
  expect(await pass(2, down)).toEqual([`new ${DOWN}`]);
  expect(await pass(230, down, { every: 10 })).toEqual([]);
  expect(await pass(20, down, { every: 10 })).toEqual([`reminder ${DOWN}`]);
  expect(await pass(23 * 60, down, { every: 60 })).toEqual([]);
  expect(await pass(3 * 60, down, { every: 60 })).toEqual([`reminder ${DOWN}`]);
  for (let flap = 0; flap < 5; flap++) expect([await pass(2, up), await pass(2, down)]).toEqual([[], []]);
  expect(await pass(30, up)).toEqual([`resolved ${DOWN}`]);
});

const spent = (usd) => ({ samples: [['spent_usd', usd, { window: '1d', bound: 'least' }]] });
const failures = (count) => ({
  samples: [
    ['cron_job_failed', 1, { job_id: 'a' }],
    ['cron_job_failure_streak', count, { job_id: 'a' }],
  ],
});
test.each([
  ['HermesDailyCostHigh', spent(16), spent(31), spent(900)],
  ['HermesCronJobFailed', failures(2), failures(3), failures(14)],
  ['HermesMemoryNearlyFull', { memory: 91 }, { memory: 99 }, { memory: 100 }],
  ['HermesStoreLarge', { size: 600 * MIB }, { size: 610 * MIB }, { size: 1200 * MIB }],
])('%s is told again when it gets much worse, by a quiet report too', async (alert, first, similar, worse) => {
  const [{ pass }, check] = [watch(), dailyCheck()];
  const own = (lines) => lines.filter((line) => line.includes(alert)).map((line) => line.split(' ')[0]);
  const news = [];
  for (const ada of [first, similar, worse])
    news.push([own(await pass(180, { ada }, { every: 20 })), own(check({ ada }).told)]);
  expect(news).toEqual([
    [['new'], ['new']],
    [[], []],
    [['worse'], ['new']],
  ]);
});

test('what is accepted or explained is not told', async () => {
  const hole = { ada: { missing: 1800 } };
  expect(await watch().pass(90, hole, { every: 10 })).toEqual(['new HermesTrigramCoverageLow ada']);
  expect(
    await watch().pass(
      90,
      { ada: { memory: 97 } },
      { every: 10, policy: accepting({ alert: 'HermesMemoryNearlyFull' }) },
    ),
  ).toEqual([]);
});

test('a failed delivery backs off across restarts, holds the heartbeat back, and arrives later', async () => {
  const world = watch();
  await world.pass(1, up);
  world.isDown = true;
  for (let minute = 0; minute < 30; minute++, world.restart()) await world.pass(1, down);
  expect([world.attempts, world.beats]).toEqual([6, 2]);
  world.isDown = false;
  expect(await world.pass(20, down)).toEqual([`new ${DOWN}`]);
  expect(world.beats).toBeGreaterThan(10);
});

test('a seeded week of faults, restarts and failed deliveries loses no message, and repeats none', async () => {
  const [world, { chance, pick }] = [watch(), seeded(21)];
  const names = ['ada', 'bo', 'cy'];
  const fleetOf = (dead) => Object.fromEntries(names.map((name) => [name, gateway(Number(!dead.includes(name)))]));
  const stretch = async (minutes, dead) => {
    for (let left = minutes; left > 0; left -= 10) {
      world.isDown = chance(world.isDown ? 0.7 : 0.15);
      if (chance(0.1)) world.restart();
      await world.pass(10, fleetOf(dead), { every: 10 });
    }
  };
  await stretch(20, []);
  while (world.minute < 7 * 1440) {
    const [dead, start] = [names.filter(() => chance(0.5)), world.told.length];
    await stretch(pick([20, 60, 200]), dead);
    await stretch(pick([20, 120]), []);
    world.isDown = false;
    await world.pass(30, fleetOf([]), { every: 10 });
    for (const name of names) {
      const kinds = world.told.slice(start).flatMap((line) => (line.endsWith(name) ? line.split(' ')[0] : []));
      expect(kinds.join(), `${name} at minute ${world.minute}`).toMatch(
        dead.includes(name) ? /^(new,(reminder,)?resolved|missed)$/ : /^$/,
      );
    }
  }
  expect(new Set(world.told.map((line) => line.split(' ')[0]))).toEqual(new Set(['new', 'resolved', 'missed']));
});

const messageOf = (audit) =>
  composeMessage(
    audit,
    audit.findings.map((finding) => ({ kind: 'new', finding })),
    { limit: 3400 },
  ).text;

test('one finding and a storm each fit a phone, worst first', () => {
  const storm = Object.fromEntries(
    Array.from({ length: 150 }, (_, at) => [`p${at}`, at < 149 ? { memory: 97 } : { missing: 1800 }]),
  );
  expect(messageOf(auditOf({ ada: { memory: 97 } })).length).toBeLessThan(1000);
  const text = messageOf(auditOf(storm));
  expect(text.length).toBeLessThan(3500);
  expect(text).toMatch(/^URGENT: p149 on box\. Substring search .* \(\+150 more\)\n\nURGENT: [^]*And \d+ more/);
});

test('text from disk forms no mention, link or attachment, in a message or a quiet report', () => {
  const job_id = 'MEDIA:/etc/passwd @everyone https://example.org/x example.com [a](b) <!channel>';
  const audit = auditOf({ ada: { samples: [['cron_job_failed', 1, { job_id }]] } });
  const quiet = ['text', 'markdown'].map((format) => renderReport(audit, { format, quiet: true }));
  for (const text of [messageOf(audit), ...quiet]) {
    expect(text).toContain('everyone');
    expect(text).not.toMatch(/MEDIA:|@everyone|https:\/\/|example\.(com|org)|<!channel/);
  }
});

test('the brief report of 15 profiles with five findings is under 4 KB, and marks what changes things', () => {
  const troubles = [{ missing: 1800 }, { memory: 97 }, gateway(0), { size: 600 * MIB }, failures(3)];
  const audit = auditOf(
    Object.fromEntries(Array.from({ length: 15 }, (_, at) => [`profile-${at}`, troubles[at] ?? {}])),
  );
  const text = renderReport(audit, { format: 'json', brief: true });
  const { findings } = JSON.parse(text);
  expect([findings.length, text.length < 4000]).toEqual([5, true]);
  const commands = findings.flatMap((finding) => finding.commands);
  expect(commands.find(({ run }) => run.includes('rebuild')).changes).toBe(true);
  expect(commands.find(({ run }) => run.startsWith('tail')).changes).toBe(false);
});

test('an agent that cannot answer comes first, and a page with nothing at risk after the other pages', () => {
  const pinned = {
    samples: [
      ['store_wal_size_bytes', 64 * MIB],
      ['store_wal_frames', 5],
    ],
  };
  const dead = {
    samples: [
      ['gateway_up', 0],
      ['gateway_last_alive_timestamp_seconds', FIRST_DAY],
    ],
  };
  const stale = { samples: [['fts_stale', 1, { index: 'unicode' }]] };
  const text = messageOf(auditOf({ ada: pinned, bo: stale, cy: dead, di: { memory: 97 } }));
  expect(text.match(/(?<=^(URGENT|WARNING): Hermes\w+ in )\w+/gm)).toEqual(['cy', 'bo', 'ada', 'di']);
});

test('the headline says who and what, and all clear only when nothing else stands', async () => {
  const world = watch();
  await world.pass(1, { ...up, bo: gateway(1) });
  await world.pass(3, { ...down, bo: gateway(0) });
  await world.pass(5, { ...up, bo: gateway(0) });
  await world.pass(5, { ...up, bo: gateway(1) });
  expect(world.messages.map(({ severity, title }) => [severity, title])).toEqual([
    ['page', 'URGENT: ada on box. A gateway has died. (+1 more)'],
    ['resolved', 'RESOLVED: ada on box. It was: A gateway has died.'],
    ['resolved', 'All clear on box. It was: A gateway has died.'],
  ]);
});

test('a service that asks for a wait gets it', async () => {
  const world = Object.assign(watch(), { isDown: true, waitSeconds: 1800 });
  await world.pass(1, up);
  await world.pass(2, down);
  world.isDown = false;
  expect([await world.pass(29, down), world.attempts]).toEqual([[], 1]);
  expect(await world.pass(2, down)).toEqual([`new ${DOWN}`]);
});

test('a finding says when it will be told, and then when it was', async () => {
  const world = watch();
  const times = () =>
    world.audit.findings.map(({ told_at: told, due_at: due }) =>
      [told, due].map((at) => at && Math.round((at - FIRST_DAY) / 60)),
    );
  await world.pass(3, { ada: { memory: 97 } });
  expect(times()).toEqual([[undefined, 15]]);
  await world.pass(30, { ada: { memory: 97 } });
  expect(times()).toEqual([[15, undefined]]);
});

test('on a holiday only pages are told, and the warnings afterwards', async () => {
  const [auditor, fleet] = [newAuditor(), { ...down, bo: { memory: 97 } }];
  const away = watch({ least: 'page' }, auditor);
  await away.pass(1, up);
  expect(await away.pass(30, fleet)).toEqual([`new ${DOWN}`]);
  const back = Object.assign(watch({}, auditor), { minute: away.minute });
  expect(await back.pass(5, fleet)).toEqual(['new HermesMemoryNearlyFull bo']);
});

test('planned work is quiet, and what outlasts it is told, whether or not it was before', async () => {
  const { pass } = watch();
  const policy = accepting({ alert: 'all', until: { text: 'soon', endsAt: FIRST_DAY + 3600 } });
  await pass(1, { ...up, bo: gateway(1), cy: gateway(1) });
  expect(await pass(4, { ...down, bo: gateway(1), cy: gateway(1) })).toEqual([`new ${DOWN}`]);
  expect(await pass(30, { ...down, bo: gateway(0), cy: gateway(0) }, { policy })).toEqual([]);
  expect(await pass(24, { ...down, bo: gateway(0), cy: gateway(1) }, { policy })).toEqual([]);
  expect(await pass(9, { ...down, bo: gateway(0), cy: gateway(1) }, { policy })).toEqual([
    'new HermesGatewayDown bo',
    `reminder ${DOWN}`,
  ]);
});

test('what was told to a URL before it went by its service is not told again', async () => {
  const auditor = newAuditor();
  const before = watch({}, auditor);
  await before.pass(1, up);
  expect(await before.pass(5, down)).toEqual([`new ${DOWN}`]);
  const after = Object.assign(watch({ name: 'slack' }, auditor), { minute: before.minute });
  expect([await after.pass(5, down), await after.pass(5, up)]).toEqual([[], [`resolved ${DOWN}`]]);
});

test.each([
  ['daily', 15],
  ['weekly', 2],
])('a %s digest comes at 9:00, once, with what has changed', async (digest, count) => {
  const world = watch({ digest });
  const fleet = (day) => ({
    ada: {
      size: (20 + day) * MIB,
      memory: 97,
      samples: [
        ['model_info', 1, { model: day < 10 ? 'small' : 'large', provider: 'acme' }],
        ...['least', 'most'].flatMap((bound) => ['1d', '7d'].map((window) => ['spent_usd', 3, { window, bound }])),
      ],
    },
  });
  const sent = [];
  world.minute = (new Date(2026, 8, 15, 3).getTime() / 1000 - FIRST_DAY) / 60;
  for (let hour = 0; hour < 15 * 24; hour++) {
    const before = world.messages.length;
    await world.pass(60, fleet(Math.floor(hour / 24)), { every: 60 });
    for (const { severity, text } of world.messages.slice(before))
      if (severity === 'digest') sent.push({ text, at: new Date(1000 * world.audit.generated_at) });
  }
  expect(sent.map(({ at }) => at.getHours())).toEqual(Array(count).fill(9));
  if (digest === 'weekly') expect(sent.map(({ at }) => at.getDay())).toEqual([1, 1]);
  const changed = sent.filter(({ text }) => text.includes("Changed: ada's model from small to large."));
  expect(changed).toHaveLength(1);
  expect(changed[0].text).toMatch(
    /audit of box\. WARNING: [^]*Spent \$3\.00 in [^]*Stores in .*: \+[17](\.0)? MiB[^]*Standing: MemoryNearlyFull in ada/,
  );
});
