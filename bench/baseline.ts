import { execFileSync } from 'node:child_process';
import { Writer } from '../src/demo/writer.js';
import { storesOf } from './fleets.js';
import type { Measure } from './timing.js';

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

/** What operators do today: one `sqlite3 -readonly` for each store. */
export function baselineOn(root: string): Measure {
  const stores = storesOf(root);
  return () => {
    const start = performance.now();
    for (const store of stores) execFileSync('sqlite3', ['-readonly', store, AUDIT_SQL]);
    return Promise.resolve(performance.now() - start);
  };
}

/** The shell leaves sidecars behind, which only a writer's close removes. */
export function tidyAfterBaseline(root: string): void {
  for (const store of storesOf(root)) new Writer(store).store.exec('SELECT 1 FROM sessions LIMIT 1').close();
}
