import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { Writer } from '../src/demo/writer.js';
import { BENCH_FOLDER, storesOf } from './fleets.js';
import { ENVIRONMENT } from './servers.js';
import { costOf, type Cost } from './usage.js';

/** What we are measured against. */

const AUDIT_SQL = [
  'sessions',
  'messages',
  'messages WHERE compacted = 1',
  "messages WHERE role = 'tool'",
  "messages WHERE role <> 'tool' AND content IS NOT NULL AND content <> ''",
  'messages_fts_docsize',
  'messages_fts_trigram_docsize',
  'messages_fts_trigram_data',
]
  .map((rows) => `SELECT count(*) FROM ${rows};`)
  .join('');
const TOKSCALE = '@tokscale/cli-linux-x64-gnu';

/** What operators do by hand: one `sqlite3 -readonly` for each store. */
export function handAudit(root: string): Cost {
  const cost = costOf(
    storesOf(root).map((store) => ['sqlite3', '-readonly', store, AUDIT_SQL]),
    ENVIRONMENT,
  );
  // The shell leaves sidecars behind, which only a writer's close removes.
  for (const store of storesOf(root)) new Writer(store).store.exec('SELECT 1 FROM sessions LIMIT 1').close();
  return cost;
}

/** It leaves sidecars, so it gets a copy of the store. */
export function tokscaleOn(root: string): () => Cost {
  const folder = path.join(BENCH_FOLDER, 'tokscale');
  const program = `${folder}/node_modules/${TOKSCALE}/bin/tokscale`;
  if (!fs.existsSync(program))
    execFileSync('npm', ['install', '--ignore-scripts', '--prefix', folder, `${TOKSCALE}@4.17.0`]);
  fs.chmodSync(program, 0o755);
  fs.rmSync(`${folder}/.hermes`, { recursive: true, force: true });
  fs.cpSync(`${root}/state.db`, `${folder}/.hermes/state.db`);
  const env = { ...ENVIRONMENT, HOME: folder, TOKSCALE_PRICING_CACHE_ONLY: '1' };
  return () => costOf([[program, 'models', '--json', '-c', 'hermes', '--no-spinner']], env);
}
