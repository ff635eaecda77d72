import fs from 'node:fs';
import { expect } from 'vitest';
import { addLogLine, modelCall, toolCall } from '../../src/demo/chats.js';
import { configText, cronJob, gatewayState, isoTime, memoryText } from '../../src/demo/home.js';
import { DEAD_PID } from '../../src/demo/troubles.js';
import { Writer } from '../../src/demo/writer.js';
import { makeHome, now, sampleOnce, tempFolder } from './fixtures.js';
import { viewDashboard } from './grafana.js';
import { startHttpServer, startPrometheus } from './monitoring.js';

/**
 * The exporter's output for each case is taken once and served again to one Prometheus, as a host of its own. That
 * keeps a busy machine from failing scrapes. The dashboards are then viewed with each host chosen.
 */

export const DASHBOARDS = Object.fromEntries(
  ['fleet', 'profile'].map((name) => [name, JSON.parse(fs.readFileSync(`dashboards/${name}.json`, 'utf8'))]),
);

const POLICY = `
thresholds: { memory-percent: 85 }
profiles:
  roomy: { thresholds: { memory-percent: 99, store-large: 2GiB, store-critical: 3GiB } }
  old: { retired: true }
accept: [{ alert: HermesMemoryNearlyFull, profile: known }]
`;

const healthy = (messages, more) => ({ store: { messages }, 'config.yaml': configText(), ...more });
const fullMemory = { 'memories/MEMORY.md': memoryText(2090) };
const jobs = (...list) => ({ 'cron/jobs.json': { jobs: list } });
const failedJob = (id) => cronJob(id, { last_status: 'error', failure_streak: 3 });
const noStore = { 'state.db': 'This is no database. '.repeat(400) };

function troubledHome() {
  const late = cronJob('0012', { next_run_at: isoTime(-2 * 3600) });
  return makeHome({
    default: healthy(101),
    '007': healthy(102, jobs(late)),
    holed: { store: { messages: 3456, content: 1200, trigramDocuments: 277 } },
    thin: { store: { layout: 'interactive', sessions: 6, messages: 190, interactive: 2 } },
    nagging: healthy(103, { ...fullMemory, ...jobs(...['a1', 'a2', 'a3'].map(failedJob)) }),
    corrupt: noStore,
    deserted: healthy(104, { 'gateway_state.json': gatewayState(DEAD_PID) }),
    plain: { store: { messages: 105 }, 'config.yaml': configText({ compression: false }) },
  });
}

function policyFlags() {
  const home = makeHome({
    default: healthy(301, { 'memories/MEMORY.md': memoryText(1914) }),
    roomy: healthy(302, fullMemory),
    known: healthy(303, fullMemory),
    old: noStore,
  });
  fs.writeFileSync(`${home.root}/exporter.yml`, POLICY);
  return [...home.flags, '--config.file', `${home.root}/exporter.yml`];
}

function twoRootsFlags() {
  const [work, play] = [makeHome({ default: healthy(11, fullMemory) }), makeHome({ default: healthy(22) })];
  return [
    '--hermes.home',
    `work=${work.root}`,
    '--hermes.home',
    `play=${play.root}`,
    '--hermes.install-dir',
    tempFolder(),
  ];
}

function spendIn(home) {
  const writer = new Writer(home.store());
  writer.write(() => {
    writer.spend({ session: 'paid', source: 'telegram', model: 'big', input: 1000, cacheRead: 3000, cost: 12.5 });
    writer.spend({ session: 'local', source: 'discord', model: 'own', input: 7000 });
  });
  writer.close();
}

function callIn(home) {
  const models = Array.from({ length: 21 }, (_, call) => modelCall(now() - 600, call + 0.5));
  const tools = [true, true, true, false].map((worked) => toolCall(now() - 60, 'patch', worked));
  for (const line of [...models, ...tools]) addLogLine(home.path('default', 'logs/agent.log'), ...line);
}

/** A server's output with every collector in, and again once `hasChanged` says that it shows the `change`. */
async function beforeAndAfter(home, change, hasChanged) {
  const server = await home.serve();
  async function scrapeWhen(isReady) {
    let metrics;
    await expect.poll(async () => isReady((metrics = await server.scrape())), { interval: 300 }).toBe(true);
    return metrics.text;
  }
  const before = await scrapeWhen((metrics) =>
    metrics
      .all('collector_interval_seconds')
      .every(({ labels }) => metrics.all('collector_success', labels).length > 0),
  );
  change(home);
  const after = await scrapeWhen(hasChanged);
  await server.stop();
  return [before, after];
}

/** Each host's output, before and after what happens to it. A host that has none after is down. */
async function takeOutputs() {
  const steady = (text) => [text, text];
  const once = async (flags) => steady((await sampleOnce(flags)).text);
  const isCostly = (metrics) => metrics.get('finding', { alert: 'HermesDailyCostHigh' }) > 20;
  const isPaused = (metrics) => metrics.get('area_state', { area: 'search' }) === 3;
  const pause = (home) => fs.writeFileSync(`${home.root}/.exporter-pause`, '');

  // Its counters then exist, at 0, before they rise.
  const single = makeHome({ default: healthy(201) });
  spendIn(single);
  callIn(single);

  const small = async () => ({
    troubled: await once(troubledHome().flags),
    bare: await once(makeHome({ default: { 'SOUL.md': '' } }).flags),
    policy: await once(policyFlags()),
    roots: await once(twoRootsFlags()),
    asleep: (await once(makeHome({ default: healthy(601, fullMemory) }).flags)).slice(0, 1),
    down: (await once(makeHome({ default: healthy(501), bo: healthy(502) }).flags)).slice(0, 1),
    single: await beforeAndAfter(single, spendIn, isCostly),
    paused: await beforeAndAfter(makeHome({ default: healthy(401) }), pause, isPaused),

    staged: steady(fs.readFileSync('test/support/staged.prom', 'utf8')),
  });
  const [demo, others] = await Promise.all([once(['--demo', '--cron.job-names']), small()]);
  return { demo, ...others };
}

/** Serves what `output` gives, with its times moved up to the present, so that nothing in it grows stale. */
async function replay(output) {
  const address = await startHttpServer((_, response) => {
    const text = output();
    if (!text) return response.destroy();
    const takenAt = Math.max(...[...text.matchAll(/collector_last_success\S* (\d\S+)/g)].map(([, time]) => +time));
    const moved = text.replace(
      /^(\w+_timestamp_seconds\S*) (\S+)/gm,
      (_, name, time) => `${name} ${+time + now() - takenAt}`,
    );
    response.setHeader('Content-Type', 'text/plain; version=0.0.4').end(moved);
  });
  return { url: `http://${address}` };
}

/** Waits for a moment at which every query has a result. It is far enough back for the rules to have run. */
async function momentWhen(prometheus, queries) {
  let time;
  const unmet = async (query) => ((await prometheus.api('query', { query, time })).result.length > 0 ? [] : query);
  const allUnmet = async () => {
    time = Math.floor(now()) - 2;
    return (await Promise.all(queries.map(unmet))).flat();
  };
  await expect.poll(allUnmet, { interval: 500, timeout: 120_000 }).toEqual([]);
  return time;
}

/** Brings every case about, and gives a moment at which they all held. */
export async function recordCases() {
  const outputs = await takeOutputs();
  const instances = Object.keys(outputs);
  let phase = 0;
  const hosts = {};
  for (const name of instances) hosts[name] = await replay(() => outputs[name][phase]);
  hosts.asleep.labels = { sleeps: 'true' };
  const [prometheus, ruleless] = await Promise.all([
    startPrometheus({ hosts }),
    startPrometheus({ hosts: { single: hosts.single }, adapt: () => '' }),
  ]);

  await momentWhen(prometheus, [`sum(hermes_fleet:target:up) == ${instances.length}`]);
  phase = 1;
  const time = await momentWhen(prometheus, [
    `sum(up) == ${instances.length - 2}`,
    'count(hermes_fleet:target:up == 0) == 2',
    'hermes_fleet:finding:latest{instance="single", alert="HermesDailyCostHigh"}',
    'hermes_fleet_paused{instance="paused"} == 1',
    'increase(hermes_fleet_cost_usd_total{instance="single"}[2m]) > 0',
    // Prometheus stretches an increase by up to 1.1 intervals at each end, which over 13 samples is under a fifth.
    'count_over_time(hermes_fleet_cost_usd_total{instance="single"}[2m]) >= 13',
  ]);
  const rulelessTime = await momentWhen(ruleless, ['up == 1']);
  return { prometheus, time, ruleless, rulelessTime, instances };
}

/** `cases` has both dashboards' views for each case. `answered` names each query that had a result in any. */
export async function viewCases({ prometheus, time, ruleless, rulelessTime, instances }) {
  const answered = new Set();
  const onReply = ({ title }, { refId }, result) => result.length > 0 && answered.add(`${title} ${refId}`);
  async function view(variables, { names = ['fleet', 'profile'], source = prometheus, ...more } = {}) {
    const views = names.map(async (name) => [
      name,
      await viewDashboard(DASHBOARDS[name], source, { variables, time, onReply, ...more }),
    ]);
    return Object.fromEntries(await Promise.all(views));
  }
  const asLinked = (instance, profile, root = '') => view({ instance, root, profile }, { names: ['profile'] });

  const cases = {};
  for (const instance of [...instances, 'nowhere']) cases[instance] = await view({ instance });
  cases.ruleless = await view({}, { source: ruleless, time: rulelessTime });
  cases.everything = await view({}, { names: ['fleet'] });
  cases.play = await asLinked('roots', 'default', 'play');
  cases.bond = await asLinked('troubled', '007');
  cases.corrupt = await asLinked('troubled', 'corrupt');
  cases.allOfDemo = await view({ instance: 'demo', profile: '$__all' }, { names: ['profile'] });
  return { cases, answered };
}
