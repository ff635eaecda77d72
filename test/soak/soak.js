import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildStore } from '../../src/demo/store.js';
import { openDatabase } from '../../src/sqlite/driver.js';
import { plainCounts } from '../support/plain-sql.js';
import { childrenOf, startProcess, startServer, storeFilesHeld } from '../support/processes.js';
import { INITIAL_ROWS, totalsThatExisted } from './script.js';

export const MODES = ['wal', 'delete'].flatMap((journal) => [false, true].map((reopen) => ({ journal, reopen })));

const WRITER = fileURLToPath(new URL('writer-main.js', import.meta.url));
const KILLS = 3;
const PASSING_REASONS = ['busy', 'needs_recovery'];

/** Runs the writer's script on a fresh store, with scrapes back to back unless `alone`. `problems` should be empty. */
export async function soak({ journal, reopen, transactions, alone = false }) {
  const root = fs.mkdtempSync(path.join(tmpdir(), 'hermes-fleet-soak-'));
  const store = `${root}/state.db`;
  buildStore(store, { messages: INITIAL_ROWS, journal });
  const server = alone
    ? undefined
    : await startServer(['--hermes.home', root, '--hermes.install-dir', root, '--collector.integrity']);
  const history = totalsThatExisted(transactions);
  const run = { problems: [], scrapes: 0, totalsSeen: new Set(), writing: true };
  const watchers = server ? [scrapeWhileWriting(server, new Set(history), run), watchSidecars(server, run)] : [];
  try {
    const milliseconds = await write({ path: store, reopen }, transactions, run);
    run.writing = false;
    await Promise.all(watchers);
    await checkAfterwards(server, store, history.at(-1), run);
    return { problems: run.problems, scrapes: run.scrapes, totalsSeen: run.totalsSeen.size, milliseconds };
  } finally {
    await server?.stop();
    fs.rmSync(root, { recursive: true });
  }
}

async function write(options, transactions, { problems }) {
  const milliseconds = [];
  for (let life = 0; life <= KILLS; life++) {
    const [first, last] = [life, life + 1].map((lives) => Math.round((transactions * lives) / (KILLS + 1)));
    const { stdout, stderr } = await startProcess([
      process.execPath,
      WRITER,
      JSON.stringify({ ...options, first: first + 1, last, die: life < KILLS }),
    ]).ended;
    if (stderr) problems.push(`the writer failed: ${stderr}`);
    milliseconds.push(JSON.parse(stdout || '[]'));
  }
  return milliseconds.flat();
}

const totalsOf = (metrics) => [metrics.get('messages'), ...Object.values(metrics.by('index', 'fts_documents'))].join();

async function scrapeWhileWriting(server, existed, run) {
  for (; run.writing; run.scrapes++) {
    const metrics = await server.scrape();
    const wrong = [
      ...metrics.failures.filter((failure) => !PASSING_REASONS.some((reason) => failure.endsWith(reason))),
      ...[...metrics.all('fts_completeness_ratio'), ...metrics.all('store_integrity_ok')]
        .filter(({ value }) => value !== 1)
        .map(({ name }) => `a false ${name}`),
    ];
    if (metrics.get('messages') !== undefined) {
      run.totalsSeen.add(totalsOf(metrics));
      if (!existed.has(totalsOf(metrics))) wrong.push(`totals that never existed: ${totalsOf(metrics)}`);
    }
    run.problems.push(...wrong);
  }
}

/** A header read, which does not block, may for an instant hold a sidecar as it is deleted. A connection never may. */
async function watchSidecars(server, run) {
  const isConnectionOnDeleted = (pid, descriptor) => {
    try {
      const inodeAndFlags = () => fs.readFileSync(`/proc/${pid}/fdinfo/${descriptor}`, 'utf8');
      const before = inodeAndFlags();
      const isDeleted = /state\.db-(wal|shm) \(deleted\)/.test(fs.readlinkSync(`/proc/${pid}/fd/${descriptor}`));
      return (
        isDeleted &&
        before === inodeAndFlags() &&
        !(parseInt(/flags:\s+(\d+)/.exec(before)[1], 8) & fs.constants.O_NONBLOCK)
      );
    } catch {
      return false;
    }
  };
  while (run.writing) {
    for (const pid of childrenOf(server.pid)) {
      const descriptors = await fs.promises.readdir(`/proc/${pid}/fd`).catch(() => []);
      if (descriptors.some((descriptor) => isConnectionOnDeleted(pid, descriptor)))
        run.problems.push('a connection on a deleted sidecar');
    }
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}

async function checkAfterwards(server, store, finalTotals, { problems }) {
  const metrics = await server?.scrape();
  const connection = openDatabase(store);
  const truth = plainCounts(connection);
  const verdict = connection.pragma('integrity_check', { simple: true });
  connection.close();

  if (verdict !== 'ok') problems.push(`integrity check: ${verdict}`);
  if ([truth.rows, ...truth.indexes.map(({ documents }) => documents)].join() !== finalTotals)
    problems.push('rows were lost');
  if (!server) return;
  const reported = [
    totalsOf(metrics),
    metrics.get('content_messages'),
    metrics.get('compacted_messages'),
    metrics.get('role_messages', { role: 'tool' }),
  ].join();
  const expected = [finalTotals, truth.content, truth.compacted, truth.tool].join();
  if (reported !== expected) problems.push(`at rest it reports ${reported}, not ${expected}`);

  // pages or integrity may be at work for a moment. Anything held for longer is held between samples.
  for (let look = 0; storeFilesHeld(server.pid).length > 0; look++) {
    if (look === 100) return problems.push('a store file is held between samples');
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
}
