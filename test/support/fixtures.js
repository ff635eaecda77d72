import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { ALL_SETTINGS } from '../../src/cli/settings.js';
import { profileHome, writeFiles } from '../../src/demo/home.js';
import { buildStore } from '../../src/demo/store.js';
import { openDatabase } from '../../src/sqlite/driver.js';
import { Metrics } from './exposition.js';
import { startCommand, startProcess, startServer, startWriterProcess } from './processes.js';

/** Everything here is removed or stopped when the test that made it ends. */

export function tempFolder() {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), 'hermes-fleet-test-')));
  onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A Hermes home. Each profile is a set of files, where `store` is a spec for its state.db. */
export function makeHome(profiles = { default: { store: { messages: 100 } } }, root = tempFolder()) {
  const home = {
    root,
    path: (profile, ...rest) => path.join(profileHome(root, profile), ...rest),
    store: (profile = 'default') => home.path(profile, 'state.db'),
    add(profile, { store, ...files }) {
      fs.mkdirSync(home.path(profile), { recursive: true });
      writeFiles(home.path(profile), files);
      if (store) buildStore(home.store(profile), store);
    },
    sql(profile, sql) {
      openDatabase(home.store(profile)).unsafeMode().exec(sql).close();
    },
    /** So that an install elsewhere on this machine stays out of it. */
    flags: ['--hermes.home', root, '--hermes.install-dir', path.join(root, 'hermes-agent')],
    once: (args = [], options) => sampleOnce([...home.flags, ...args], options),
    serve: (args = [], options) => serve([...home.flags, ...args], options),
    async writer(profile = 'default', options) {
      const writer = await startWriterProcess(home.store(profile), options);
      onTestFinished(writer.kill);
      return writer;
    },
  };
  for (const [name, files] of Object.entries(profiles)) home.add(name, files);
  return home;
}

export function run(args, options) {
  const command = startCommand(args, options);
  onTestFinished(() => command.stop('SIGKILL'));
  return command.ended;
}

export async function sampleOnce(args, options) {
  const { code, stdout, stderr } = await run(['once', ...args], options);
  if (code !== 0) throw new Error(`once ended with ${code}: ${stderr}`);
  return Object.assign(new Metrics(stdout), { log: stderr });
}

export async function serve(args, options) {
  const server = await startServer(args, options);
  onTestFinished(() => server.stop());
  return server;
}

export function background(command, options) {
  const started = startProcess(command, options);
  onTestFinished(() => started.stop('SIGKILL'));
  return started;
}

/** Flags that leave only these collectors on. */
export function only(...names) {
  const all = Object.keys(ALL_SETTINGS).flatMap((name) => /^collector\.(.+)/.exec(name)?.[1] ?? []);
  return all.map((name) => (names.includes(name) ? `--collector.${name}` : `--no-collector.${name}`));
}

/** Every name, size, owner and modification time below a folder. */
export function describeTree(folder) {
  return ['.', ...fs.readdirSync(folder, { recursive: true }).sort()].map((name) => {
    const { size, mtimeMs, uid } = fs.lstatSync(path.join(folder, name));
    return `${name} ${size} ${mtimeMs} ${uid}`;
  });
}

/** Overwrites the root page of a table or index. */
export function damagePage(store, name) {
  const connection = openDatabase(store);
  const page = connection.prepare('SELECT rootpage FROM sqlite_master WHERE name = ?').pluck().get(name);
  connection.close();
  const bytes = fs.readFileSync(store);
  fs.writeFileSync(store, bytes.fill(0xa5, (page - 1) * 4096, page * 4096));
}

export function replaceTrigramView(home, profile, body) {
  home.sql(profile, `DROP VIEW messages_fts_trigram_src; CREATE VIEW messages_fts_trigram_src AS ${body}`);
}

/** A view that never ends keeps SQLite in one native call, where nothing can interrupt it. */
export const ENDLESS_VIEW =
  'WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n) SELECT id, id AS content FROM n';

export const now = () => Date.now() / 1000;
export const REBUILD_TRIGRAM = "INSERT INTO messages_fts_trigram (messages_fts_trigram) VALUES ('rebuild')";
