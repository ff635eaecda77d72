import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { CENSUS, type CensusEntry } from '../src/demo/census.js';
import { logLine } from '../src/demo/chats.js';
import { buildCensusHome, gatewayState, profileHome, skillText, writeFiles } from '../src/demo/home.js';
import { addHealthyJobs } from '../src/demo/jobs.js';
import { buildStore, type StoreSpec } from '../src/demo/store.js';
import { Writer } from '../src/demo/writer.js';
import { MAX_LOG_BYTES } from '../src/hermes/logs/follow.js';
import { listRoot, storePath } from '../src/hermes/profiles.js';
import { MIB } from '../src/system/files.js';
import { prose } from './text.js';

/** The homes that the benchmark runs on. Each is built once, and kept. */

export const BENCH_FOLDER = path.resolve(process.env.HERMES_BENCH_DIR || path.join(tmpdir(), 'hermes-fleet-bench'));

const SKILL_FILES = 3064;
const JOBS_PER_PROFILE = 20;
const SYSTEM_PROMPT = 'You are a careful assistant. '.repeat(400);

const TRIAL_MESSAGES = 2000;
const TRIAL_ROUNDS = 3;

const BUILDERS = {
  field(root: string): void {
    buildCensusHome(root, atFullSize);
    addSkills(root);
  },
  /** A home that a real Hermes wrote, where there is one. */
  small(root: string): void {
    const data = process.env.HERMES_SAMPLE_DATA;
    if (data) fs.cpSync(`${data}/real-home`, root, { recursive: true });
    else buildStore(`${root}/state.db`, { messages: 300 });
  },
  logged(root: string): void {
    buildStore(`${root}/state.db`, { messages: 300 });
  },
  sessions(root: string): void {
    buildStore(`${root}/state.db`, { messages: 100_000, sessions: 50_000 });
    const { store } = new Writer(`${root}/state.db`);
    // tokscale asks for these too.
    for (const column of [
      'billing_provider TEXT',
      'message_count INTEGER DEFAULT 2',
      'reasoning_tokens INTEGER DEFAULT 0',
      'actual_cost_usd REAL',
    ])
      store.exec(`ALTER TABLE sessions ADD ${column}`);
    for (const column of ['reasoning_tokens INTEGER DEFAULT 0', 'actual_cost_usd REAL'])
      store.exec(`ALTER TABLE session_model_usage ADD ${column}`);
    store.close();
  },
  million(root: string): void {
    buildStore(`${root}/state.db`, { messages: 1_000_000 });
    const line = logLine(
      Date.now() / 1000,
      'agent.conversation_loop',
      'API call failed (attempt 1/3): HTTP 429',
      'old',
    );
    const log = line.repeat(MAX_LOG_BYTES / line.length);
    writeFiles(root, { 'logs/errors.log': log, 'logs/errors.log.1': log });
  },
  // These three have short text. What a scrape costs depends on rows, and ten times the field's bytes would be 21 GB.
  short: buildCensusHome,
  tenfold(root: string): void {
    buildCensusHome(root, (entry) => scaleRows(entry, 10));
  },
  wide(root: string): void {
    buildCensusHome(root);
    for (const name of Object.keys(CENSUS)) {
      for (let copy = 1; copy < 10; copy++) {
        for (const entry of ['state.db', 'config.yaml', 'memories']) {
          const from = path.join(profileHome(root, name), entry);
          fs.cpSync(from, path.join(profileHome(root, `${name}-${copy}`), entry), { recursive: true });
        }
      }
    }
  },
};

export function fleet(name: keyof typeof BUILDERS): string {
  const root = path.join(BENCH_FOLDER, name);
  if (!fs.existsSync(root)) {
    console.error(`Building ${root}`);
    // Under another name until it is whole, so that an interrupted build is never measured.
    const draft = `${root}.draft`;
    fs.rmSync(draft, { recursive: true, force: true });
    fs.mkdirSync(draft, { recursive: true });
    BUILDERS[name](draft);
    fs.renameSync(draft, root);
  }
  if (name === 'field') addWork(root);
  return root;
}

export function storesOf(root: string): string[] {
  return listRoot(root, undefined).candidates.map(storePath);
}

function scaleRows(spec: StoreSpec, factor: number): StoreSpec {
  const scaled = { ...spec };
  for (const key of [
    'messages',
    'sessions',
    'tool',
    'content',
    'compacted',
    'interactive',
    'trigramDocuments',
  ] as const) {
    if (spec[key] !== undefined) scaled[key] = Math.ceil(spec[key] * factor);
  }
  return scaled;
}

/** Small trial stores show how long the messages must be for this layout to reach the real size. */
function atFullSize(entry: CensusEntry, name: string): StoreSpec {
  console.error(`  ${name}: ${entry.messages} messages, ${entry.mib} MiB`);
  const share = Math.min(1, TRIAL_MESSAGES / entry.messages);
  const trial = path.join(BENCH_FOLDER, 'trial.db');
  let meanLength = 500;
  for (let round = 0; round < TRIAL_ROUNDS; round++) {
    fs.rmSync(trial, { force: true });
    buildStore(trial, { ...scaleRows(entry, share), systemPrompt: SYSTEM_PROMPT, text: prose(meanLength) });
    meanLength *= (entry.mib * MIB * share) / fs.statSync(trial).size;
  }
  fs.rmSync(trial);
  return { ...entry, systemPrompt: SYSTEM_PROMPT, text: prose(meanLength) };
}

function addSkills(root: string): void {
  const homes = Object.keys(CENSUS).flatMap((name) => (name === 'default' ? [] : profileHome(root, name)));
  const body = prose(4000);
  for (const [position, home] of homes.entries()) {
    const count = Math.floor((SKILL_FILES + position) / homes.length);
    const skills = Array.from({ length: count }, (_, skill) => `skill-${skill}`);
    for (const [skill, name] of skills.entries())
      writeFiles(home, { [`skills/topic-${skill % 20}/${name}/SKILL.md`]: skillText(name) + body('user') });
  }
}

/** Made anew for each run, since jobs fall overdue and the gateway's pid is this process's. */
function addWork(root: string): void {
  const names = Object.keys(CENSUS);
  for (const [position, name] of names.entries()) {
    const home = profileHome(root, name);
    fs.rmSync(`${home}/cron`, { recursive: true, force: true });
    const namesSkill = (job: number): boolean => position % 4 === 1 && job % 5 === 0;
    addHealthyJobs(home, JOBS_PER_PROFILE, (job) => (namesSkill(job) ? { skills: [`skill-${job}`] } : {}));
    const now = String(Date.now() / 1000);
    writeFiles(home, { 'cron/ticker_heartbeat': now, 'cron/ticker_last_success': now });
  }
  writeFiles(root, { 'gateway_state.json': gatewayState(process.pid, { served_profiles: names }) });
}
