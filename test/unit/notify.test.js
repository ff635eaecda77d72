import { expect, test } from 'vitest';
import { NO_POLICY } from '../../src/checks/policy/policy.js';
import { composeMessage } from '../../src/notify/message.js';
import { Notifier } from '../../src/notify/notifier.js';
import { renderReport } from '../../src/view/layouts.js';
import { accepting, auditOf, dailyCheck, MIB, newAuditor, snapshotOf } from '../support/audits.js';
import { seeded } from '../support/seeded.js';

/** A notifier on a clock of minutes. `told` has a line for each piece of news that arrived. */
function watch() {
  const auditor = newAuditor();
  const world = { minute: 0, told: [], beats: 0, isDown: false, attempts: 0 };
  const send = async ({ findings }) => {
    world.attempts++;
    if (world.isDown) return 'HTTP 503';
    world.told.push(...findings.map(({ news, alert, profile }) => `${news} ${alert} ${profile}`));
  };
  let [notifier, now] = [];
  world.restart = () => {
    const heartbeat = async () => void world.beats++;
    notifier = new Notifier({
      auditor,
      channels: [{ name: 'url', send }],
      heartbeat,
      clock: () => now,
    });
  };
  world.restart();
  /** Returns what was told meanwhile. */
  world.pass = async (minutes, fleet, { every = 1, policy = NO_POLICY } = {}) => {
    const start = world.told.length;
    for (const end = world.minute + minutes; world.minute < end; world.minute += every) {
      const snapshot = snapshotOf(fleet, { day: world.minute / 1440 });
      now = snapshot.takenAt;
      await notifier.round(auditor.assess(snapshot, policy).audit, snapshot.roots);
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
  ).text;

test('one finding and a storm each fit a phone, worst first', () => {
  const storm = Object.fromEntries(
    Array.from({ length: 150 }, (_, at) => [`p${at}`, at < 149 ? { memory: 97 } : { missing: 1800 }]),
  );
  expect(messageOf(auditOf({ ada: { memory: 97 } })).length).toBeLessThan(1000);
  const text = messageOf(auditOf(storm));
  expect(text.length).toBeLessThan(3500);
  expect(text).toMatch(/^Hermes on box: 2 pages and 149 warnings\.\n\nPAGE: [^]*And \d+ more/);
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
