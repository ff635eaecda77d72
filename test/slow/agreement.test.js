import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { addRefusedTurn, addTurn } from '../../src/demo/chats.js';
import { configText, gatewayState, memoryText, skillText, writeFiles } from '../../src/demo/home.js';
import { addHealthyJobs, agentOutput, outputPath, recordRuns } from '../../src/demo/jobs.js';
import { buildStore } from '../../src/demo/store.js';
import { Writer } from '../../src/demo/writer.js';
import { makeHome, now, run, tempFolder } from '../support/fixtures.js';

/** Whatever is remembered, in a process or in the history, must give the answer of a first look. */

const SEED = Number(process.env.SEED ?? 29);
const PROFILES = ['default', 'ada'];
const PRELOAD = fileURLToPath(new URL('../support/shifted-clock.cjs', import.meta.url));

/** What rests on the past, or moves by itself. */
const NOT_COMPARED = /^(spent_|trend|last_known|messages_per_day|history_seconds|disk_free|gateway_descriptors)/;
/** Only a server runs `pages` by default. */
const OF_PAGES = /^(index_|trigram_blocks)/;
const OF_SLOW_COLLECTORS = /^(home_|skills|integrity)/;
const ALERTS_COMPARED = /^Hermes(Cron|Memory|Config)/;

const jobId = (pick) => (0xa00000000000 + (pick % 3)).toString(16);
const skillFile = (pick) => `skills/ops/s${pick % 3}/SKILL.md`;
const outputsOf = (home, pick) => {
  const folder = `${home}/cron/output/${jobId(pick)}`;
  return fs.readdirSync(folder).map((name) => `${folder}/${name}`);
};
const inStore = (change) => (home, pick, at) => {
  const writer = new Writer(`${home}/state.db`);
  change(writer, pick, at, home);
  writer.close();
};
const sql = (text) => inStore(({ store }) => store.unsafeMode().exec(text));

/** A server shows each of these at its next sample. */
const AT_ONCE = {
  append: inStore((writer, pick) => writer.append(1 + (pick % 9))),
  compact: inStore((writer, pick) => writer.compact(1 + (pick % 50))),
  prune: inStore((writer, pick) => writer.prune(1 + (pick % 200))),
  spend: inStore((writer, pick, at) =>
    writer.spend({ session: `paid${pick % 2}`, at, input: 1 + (pick % 999), cost: 0.5 }),
  ),
  answer: inStore((writer, pick, at) => addTurn(writer, `chat${pick % 2}`, at - 15, 1 + (pick % 9))),
  refuse: inStore((writer, pick, at, home) => addRefusedTurn(home, writer, `chat${pick % 2}`, at - 5)),
  loseDocuments: sql('DELETE FROM messages_fts_trigram_docsize WHERE id % 7 = 0'),
  memory: (home, pick) => writeFiles(home, { 'memories/MEMORY.md': memoryText(1900 + (pick % 400)) }),
  config: (home, pick) => writeFiles(home, { 'config.yaml': configText({ model: `example/m${pick % 5}` }) }),
  gateway: (home, pick) => writeFiles(home, { 'gateway_state.json': gatewayState(pick % 2 ? process.pid : 2 ** 22) }),
  deleteSkill: (home, pick) => fs.rmSync(`${home}/skills/ops/s${pick % 3}`, { recursive: true, force: true }),
  mendSkills(home) {
    for (const pick of [0, 1, 2]) writeFiles(home, { [skillFile(pick)]: skillText(`s${pick}`) });
  },
  emptyOutputs(home, pick, at) {
    for (let second = 0; second < 20; second++) writeFiles(home, { [outputPath(jobId(pick), at - second)]: '' });
  },
  output: (home, pick, at) => writeFiles(home, { [outputPath(jobId(pick), at)]: agentOutput('Some news.') }),
  failedRuns: (home, pick, at) => recordRuns(home, Array(4).fill({ job: jobId(pick), at, status: 'failed' })),
};

/** And each of these within an hour and a sample. */
const IN_TIME = {
  changeRoles: sql("UPDATE messages SET role = 'tool' WHERE id % 11 = 0 AND session_id NOT LIKE 'chat%'"),
  deleteChat: sql("DELETE FROM messages WHERE session_id = 'chat0'; DELETE FROM sessions WHERE id = 'chat0'"),
  blankOutputsInPlace(home, pick) {
    for (const file of outputsOf(home, pick)) fs.truncateSync(file);
  },
  renameSkillInPlace: (home, pick) =>
    fs.writeFileSync(`${home}/skills/spare/other/SKILL.md`, skillText(`s${pick % 6}`)),
  fillCache: (home, pick) => writeFiles(home, { [`cache/${pick}`]: 'x'.repeat(50_000) }),
  replaceStore(home, pick) {
    buildStore(`${home}/new.db`, { messages: 5000 + (pick % 500) });
    fs.renameSync(`${home}/new.db`, `${home}/state.db`);
  },
};

function figuresOf({ profiles, findings, unseen }, ...leftOut) {
  const isCompared = ([key]) => ![NOT_COMPARED, OF_PAGES, ...leftOut].some((pattern) => pattern.test(key));
  return {
    profiles: profiles.map((row) => Object.fromEntries(Object.entries(row).filter(isCompared))),
    findings: findings
      .filter(({ alert }) => ALERTS_COMPARED.test(alert))
      .map(({ alert, profile, labels }) => `${alert} ${profile} ${JSON.stringify(labels)}`)
      .sort(),
    unseen: unseen.filter(({ collector }) => isCompared([collector]) && collector !== 'pages'),
  };
}

test('after each random change of a home, report, a server and a report with no history agree', async () => {
  const files = {
    store: { messages: 6000 },
    'config.yaml': configText(),
    'skills/spare/other/SKILL.md': skillText('other'),
  };
  const home = makeHome(Object.fromEntries(PROFILES.map((name) => [name, files])));
  for (const name of PROFILES) {
    addHealthyJobs(home.path(name), 3, (position) => ({ skills: [`s${position}`] }));
    AT_ONCE.mendSkills(home.path(name));
  }
  const own = tempFolder();
  let shift = 0;
  const pass = (seconds) => writeFiles(own, { shift: String((shift += seconds)) });
  pass(0);
  const options = { env: { NODE_OPTIONS: `--require ${PRELOAD}`, CLOCK_SHIFT: `${own}/shift` } };
  const server = await home.serve([], options);
  const served = async () => (pass(16), (await fetch(`${server.url}/report.json`)).json());
  const report = async (flag) => JSON.parse((await run(['report', '--json', flag, ...home.flags], options)).stdout);
  await expect.poll(async () => (await served()).unseen).toEqual([]);

  // Every change comes up, in a random order, and some twice.
  const changes = { ...AT_ONCE, ...IN_TIME };
  const names = Object.keys(changes);
  const [order] = fc.sample(fc.shuffledSubarray(names, { minLength: names.length }), { seed: SEED, numRuns: 1 });
  const picks = fc.sample(fc.nat(), { seed: SEED, numRuns: 2 * names.length, unbiased: true });
  for (const [step, name] of [...order, ...order.slice(0, 9)].entries()) {
    const pick = picks[step];
    const profile = PROFILES[(pick >> 8) % PROFILES.length];
    changes[name](home.path(profile), pick, now() + shift);
    const what = `step ${step}, ${name} in ${profile}`;
    // Past the wait after which a message counts as unanswered, so that no look falls just before that and one after.
    pass(name in IN_TIME ? 3700 : 200);
    const leftOut = name in IN_TIME ? [] : [OF_SLOW_COLLECTORS];
    const first = await served();
    const [remembering, fresh] = await Promise.all([
      report(`--history.file=${own}/history.db`),
      report('--no-history'),
    ]);
    expect(figuresOf(remembering), what).toEqual(figuresOf(fresh));
    if (name in AT_ONCE) expect(figuresOf(first, ...leftOut), what).toEqual(figuresOf(fresh, ...leftOut));
    else
      await expect
        .poll(async () => (await server.scrape(), figuresOf(await served())), {
          message: what,
          timeout: 20_000,
          interval: 500,
        })
        .toEqual(figuresOf(fresh));
  }
}, 600_000);
