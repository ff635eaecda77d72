import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { assess } from '../../../src/audit/build.js';
import { NO_POLICY } from '../../../src/checks/policy/policy.js';
import { accepting, dailyCheck, DAY, FIRST_DAY, MIB, snapshotOf } from '../../support/audits.js';

const full = { memory: 97 };
const MEMORY = 'HermesMemoryNearlyFull';
const hole = { missing: 1800 };
const HOLE = 'HermesTrigramCoverageLow';
const statuses = (findings) =>
  findings.map(({ alert, status, as_of }) => [alert, status, as_of && (as_of - FIRST_DAY) / DAY]);

describe('figures', () => {
  test('each has its change, and one that either side lacks has none', () => {
    const check = dailyCheck();
    const model = (name) => [['model_info', 1, { model: name, provider: 'p' }]];
    expect(check({ ada: { samples: model('one') } })).toMatchObject({ compared_with: null, told: [], quiet: '' });
    const { profiles, compared_with } = check({
      ada: { messages: 4100, size: 19 * MIB, samples: model('two') },
      bo: {},
    });
    expect(compared_with).toBe(FIRST_DAY);
    expect(profiles[0].change).toMatchObject({
      messages: 100,
      size_bytes: -MIB,
      trigram_documents: 50,
      skills: 0,
      sessions: null,
    });
    expect(profiles[0].was).toEqual({ model: { value: 'one', at: FIRST_DAY } });
    expect(new Set(Object.values(profiles[1].change))).toEqual(new Set([null]));
  });

  test.each([
    ['a pause', { paused: true }, {}],
    ['a busy store', { fails: { store: 'busy' } }, {}],
    ['a collector that is off', {}, { off: ['store'] }],
    ['a store that is gone', { noStore: true }, {}],
  ])('they last through %s, as last known and never as current', (_name, blind, options) => {
    const check = dailyCheck();
    check({ ada: { messages: 4000 } });
    check({ ada: blind }, options);
    const { profiles, totals } = check({ ada: blind }, options);
    expect([profiles[0].messages, profiles[0].change.messages, totals.messages]).toEqual([null, null, null]);
    expect(profiles[0].last_known.messages).toEqual({ value: 4000, at: FIRST_DAY });
    const [after] = check({ ada: { messages: 4300 } }).profiles;
    expect([after.change.messages, after.was.messages.at, after.last_known]).toEqual([300, FIRST_DAY, {}]);
  });

  test('one that was looked for and has ceased to be is not kept', () => {
    const check = dailyCheck();
    check({ ada: { samples: [['gateway_up', 1]] } });
    expect(check({ ada: {} }).profiles[0]).toMatchObject({
      gateway: null,
      last_known: expect.toSatisfy((kept) => !kept.gateway),
    });
  });
});

describe('findings', () => {
  test('a blind day resolves nothing, and makes nothing new the day after', () => {
    const check = dailyCheck();
    expect(check({ ada: hole }).told).toEqual([`new ${HOLE} ada`]);
    check({ ada: { paused: true } });
    const blind = check({ ada: { paused: true } });
    expect([blind.verdict, blind.told, statuses(blind.findings)[0]]).toEqual([
      'page',
      ['unseen ada'],
      [HOLE, 'standing', 0],
    ]);
    const after = check({ ada: hole });
    expect([after.quiet, statuses(after.findings)[0]]).toEqual(['', [HOLE, 'standing', undefined]]);
  });

  test('a quiet report names a pause once', () => {
    const check = dailyCheck();
    check({ ada: {} });
    expect([0, 1].map(() => check({ ada: { paused: true } }).quiet.includes('(paused)'))).toEqual([true, false]);
  });

  test('what was mended on a blind day is resolved once it is seen', () => {
    const check = dailyCheck();
    check({ ada: full });
    expect(check({ ada: {} }, { off: ['memory'] })).toMatchObject({ verdict: 'warning', quiet: '' });
    expect(check({ ada: {} })).toMatchObject({ verdict: 'ok', told: [`resolved ${MEMORY} ada`] });
    expect(check({ ada: {} }).quiet).toBe('');
  });

  test('one that gets worse is new and not resolved, and one that eases stands', () => {
    const check = dailyCheck();
    const slowly = { skip: 400 };
    check({ ada: { size: 400 * MIB } });
    expect(check({ ada: { size: 600 * MIB } }, slowly).told).toEqual(['new HermesStoreLarge ada']);
    expect(check({ ada: { size: 400 * MIB } }, slowly).told).toEqual([]);
  });

  test("one job's finding does not stand in for another's", () => {
    const check = dailyCheck();
    const failing = (id) => ({
      ada: { samples: ['a', 'b'].map((job_id) => ['cron_job_failed', Number(job_id === id), { job_id }]) },
    });
    check(failing('a'));
    const { findings, resolved } = check(failing('b'));
    expect([findings[0].labels.job_id, findings[0].status, resolved[0].labels.job_id]).toEqual(['b', 'new', 'a']);
  });

  test('accepting is silent, an acceptance that runs out is new, and an accepted finding can be resolved', () => {
    const check = dailyCheck();
    const policy = accepting({ alert: MEMORY, until: { text: '2026-09-16', endsAt: FIRST_DAY + 2.5 * DAY } });
    check({ ada: full });
    expect(check({ ada: full }, { policy })).toMatchObject({ verdict: 'ok', quiet: '', accepted: [{ alert: MEMORY }] });
    expect(check({ ada: full }, { policy }).quiet).toBe('');
    expect(check({ ada: full }, { policy }).told).toEqual([`new ${MEMORY} ada`]);
    const always = { policy: accepting({ alert: MEMORY }) };
    check({ ada: full }, always);
    expect(check({ ada: {} }, always).told).toEqual([`resolved ${MEMORY} ada`]);
  });

  test('the policy reaches a finding that cannot be looked at, and what it explains', () => {
    const check = dailyCheck();
    check({ ada: hole });
    const blind = { off: ['store'] };
    expect(check({ ada: hole }, { ...blind, policy: accepting({ alert: HOLE }) })).toMatchObject({
      findings: [],
      quiet: '',
    });
    expect(check({ ada: hole }, blind).told).toEqual([`new ${HOLE} ada`]);
  });

  test('a retired profile is silent, whatever becomes of it', () => {
    const check = dailyCheck();
    const policy = { ...NO_POLICY, profiles: new Map([['ada', { thresholds: new Map(), retired: true }]]) };
    check({ ada: full, bo: {} });
    for (const ada of [full, { paused: true }, {}]) expect(check({ ada, bo: {} }, { policy }).quiet).toBe('');
  });

  test.each([
    ['its own', []],
    ["another profile's", [['gateway_served_by', 1, { host_profile: 'bo' }]]],
  ])('a platform is not mended because %s gateway died', (_whose, served) => {
    const check = dailyCheck();
    const platforms = (up) =>
      ['telegram', 'slack'].map((platform) => ['gateway_platform_up', platform === 'slack' ? 1 : up, { platform }]);
    const fleet = (gateway, ...samples) => ({
      ada: { samples: [['gateway_up', gateway], ...served, ...samples] },
      bo: { samples: [['gateway_up', served.length > 0 ? gateway : 1]] },
    });
    const DOWN = 'HermesGatewayPlatformDown';
    expect(check(fleet(1, ...platforms(0))).told).toEqual([`new ${DOWN} ada`]);
    for (const day of [check(fleet(0)), check(fleet(0))]) expect(day.resolved).toEqual([]);
    expect(check(fleet(1, ...platforms(1))).told).toContain(`resolved ${DOWN} ada`);
  });
});

test('a gateway that is stopped on purpose ends its findings, and does not mend them', () => {
  const check = dailyCheck();
  check({
    ada: {
      samples: [
        ['gateway_up', 1],
        ['gateway_platform_up', 0, { platform: 'slack' }],
      ],
    },
  });
  expect(check({ ada: { samples: [['gateway_stopped', 1]] } }).told).toEqual(['new HermesGatewayStopped ada']);
});

describe('checks that need history', () => {
  test('lost messages are told once, and not called mended because the baseline moved', () => {
    const check = dailyCheck();
    check({ ada: { messages: 4000 } });
    expect(check({ ada: { messages: 400 } }).told).toEqual(['new HermesMessagesDropped ada']);
    expect(check({ ada: { messages: 420 } })).toMatchObject({ verdict: 'ok', quiet: '' });
  });

  test('they are resolved if they come back, after a blind day too', () => {
    const check = dailyCheck();
    for (const ada of [{ messages: 4000 }, { messages: 400 }, { paused: true }]) check({ ada });
    expect(check({ ada: { messages: 4000 } }).told).toEqual(['resolved HermesMessagesDropped ada']);
  });

  test('a second loss is news again, and a loss on a blind day is found after it', () => {
    const check = dailyCheck();
    for (const ada of [{ messages: 40_000 }, { paused: true }]) check({ ada });
    for (const messages of [4000, 400])
      expect(check({ ada: { messages } }).told).toEqual(['new HermesMessagesDropped ada']);
  });

  test('a store that is gone stays gone until it is back', () => {
    const check = dailyCheck();
    check({ ada: {}, bo: {} });
    expect(check({ ada: { noStore: true }, bo: {} }).told).toEqual(['new HermesStoreMissing ada']);
    for (const skip of [0, 90])
      expect(check({ ada: { noStore: true }, bo: {} }, { skip })).toMatchObject({ verdict: 'page', quiet: '' });
    expect(check({ ada: {}, bo: {} }).told).toEqual(['resolved HermesStoreMissing ada']);
  });

  test('growth is spread over the days since each store was last seen, and stands while it lasts', () => {
    const check = dailyCheck();
    const policy = { ...NO_POLICY, thresholds: new Map([['store-growth-per-day', 30 * MIB]]) };
    const day = (ada, bo) => check({ ada, bo }, { policy }).told.filter((line) => line.includes('Growing'));
    day({ size: 10 * MIB }, { size: 10 * MIB });
    for (const blind of [1, 2]) day({ fails: { files: 'io' } }, { size: (10 + blind) * MIB });
    expect(day({ size: 97 * MIB }, { size: 103 * MIB })).toEqual(['new HermesStoreGrowingFast bo']);
    expect(day({ size: 97 * MIB }, { size: 130 * MIB })).toEqual([]);
  });

  test.each([
    ['HermesSkillsDropped', { skills: 200 }, { skills: 3 }],
    [
      'HermesCronJobsVanished',
      { samples: [['cron_jobs', 17, { state: 'scheduled' }]] },
      { samples: [['cron_jobs', 0, { state: 'scheduled' }]] },
    ],
    ['HermesSearchIndexFrozen', { messages: 40_000 }, { messages: 41_000, missing: 500 }],
  ])('%s is found, and obeys the policy', (alert, before, after) => {
    const [plain, accepted] = [dailyCheck(), dailyCheck()];
    for (const check of [plain, accepted]) check({ ada: before });
    expect(plain({ ada: after }).told).toEqual([`new ${alert} ada`]);
    expect(accepted({ ada: after }, { policy: accepting({ alert }) })).toMatchObject({
      quiet: '',
      accepted: [{ alert }],
    });
  });
});

describe('profiles and roots', () => {
  test('one that goes is told once and resolves nothing, and finds its history when it is back', () => {
    const check = dailyCheck();
    check({ ada: full, bo: {} });
    expect(check({ bo: {}, cy: {} })).toMatchObject({ verdict: 'ok', told: ['added cy', 'removed ada'] });
    expect(check({ bo: {}, cy: {} }).quiet).toBe('');
    const back = check({ ada: { ...full, messages: 4010 }, bo: {}, cy: {} });
    expect([back.told, back.profiles[0].change.messages]).toEqual([['added ada'], 10]);
  });

  test('it is forgotten after 30 days', () => {
    const check = dailyCheck();
    check({ ada: {}, bo: {} });
    check({ bo: {} });
    const ofAda = ({ past }) => [past.rows, past.trails].map((list) => list.some(({ profile }) => profile === 'ada'));
    expect(ofAda(check({ bo: {} }, { skip: 28 }))).toEqual([true, true]);
    expect(ofAda(check({ bo: {} }))).toEqual([false, false]);
  });

  test('a root that cannot be listed keeps its profiles and findings', () => {
    const check = dailyCheck();
    const fleet = { ada: {}, 'work/ada': full };
    check(fleet);
    const blind = check({ ada: {} }, { unlisted: ['work'] });
    expect([blind.told, blind.totals.messages]).toEqual([['new HermesHomeMissing host', 'unseen work'], null]);
    expect(blind.findings).toContainEqual(expect.objectContaining({ alert: MEMORY, root: 'work', as_of: FIRST_DAY }));
    expect(check(fleet).told).toEqual(['resolved HermesHomeMissing host']);
  });

  test('a root keeps its history when it is renamed, or another joins it', () => {
    const check = dailyCheck();
    check({ ada: { ...hole, skills: 200 } });
    const later = check(
      { 'main/ada': { ...hole, skills: 3 }, 'hermes/ada': {} },
      { paths: { main: '/srv/hermes', hermes: '/srv/new' } },
    );
    expect(later.told).toEqual(['new HermesSkillsDropped ada', 'added ada']);
    expect([later.profiles_added[0].root, later.findings.map(({ root }) => root)]).toEqual([
      'hermes',
      ['main', 'main', 'main'],
    ]);
  });

  test('a comparison of one profile leaves the news of the others for the next', () => {
    const check = dailyCheck();
    check({ ada: {}, bo: full, cy: {} });
    const later = { ada: full, bo: { messages: 400 }, di: {} };
    expect(check(later, { profile: 'ada' }).told).toEqual([`new ${MEMORY} ada`]);
    expect(check(later, { profile: 'ada' }).told).toEqual([]);
    const whole = check(later);
    expect(whole.told).toEqual(['new HermesMessagesDropped bo', `resolved ${MEMORY} bo`, 'added di', 'removed cy']);
    expect(whole.profiles[1].change.messages).toBe(-3600);
  });

  test('so it does on the first run', () => {
    const check = dailyCheck();
    check({ ada: full, bo: full }, { profile: 'ada' });
    expect(check({ ada: full, bo: full }).told).toEqual([`new ${MEMORY} bo`]);
  });

  test('a save with no comparison keeps the other profiles, and what a collector that is off last saw', () => {
    const check = dailyCheck();
    check({ ada: {}, bo: { ...full, skills: 200 } });
    check({ ada: {}, bo: {} }, { compare: false, profile: 'ada', off: ['memory', 'skills'] });
    expect(check({ ada: {}, bo: { ...full, skills: 3 } }).told).toEqual(['new HermesSkillsDropped bo']);
  });
});

test('days that see nothing, or only another profile, change no news of the days that see', () => {
  const state = fc.record({
    messages: fc.constantFrom(400, 4000),
    missing: fc.constantFrom(0, 190),
    memory: fc.constantFrom(40, 97),
  });
  const blindness = fc.constantFrom(
    [{ paused: true }, { off: ['memory'] }],
    [{}, { off: ['store', 'memory'] }],
    [{ memory: 97, messages: 2 }, { profile: 'bo' }],
  );
  const days = fc.array(fc.tuple(state, fc.array(blindness, { maxLength: 2 })), { minLength: 3, maxLength: 4 });
  const property = fc.property(days, (week) => {
    const [clear, clouded] = [dailyCheck(), dailyCheck()];
    for (const [ada, blindDays] of week) {
      // The blind days are extra days, and a frozen index goes by the day.
      const newsOf = (check) =>
        check({ ada, bo: {} })
          .told.filter((line) => !line.includes('Frozen'))
          .sort();
      expect(newsOf(clouded)).toEqual(newsOf(clear));
      for (const [hidden, options] of blindDays) clouded({ ada: hidden, bo: {} }, options);
    }
  });
  fc.assert(property, { seed: 14, numRuns: 100 });
});

test('figures that the sampler holds from long ago are marked as old', () => {
  const audit = (snapshot) => assess(snapshot, NO_POLICY).audit;
  const held = snapshotOf({ ada: {} }, { day: 1 });
  Object.assign(
    held.results.find(({ collector }) => collector === 'store'),
    { heldBecause: { reason: 'paused', message: '' }, succeededAt: FIRST_DAY },
  );
  expect(audit(held)).toMatchObject({
    unseen: [{ collector: 'store', reason: 'paused' }],
    profiles: [{ messages: null, last_known: { messages: { at: FIRST_DAY } } }],
  });
});
