import { execFileSync } from 'node:child_process';
import { Writer } from '../src/demo/writer.js';
import { storesOf } from './fleets.js';
import { medianOf, timed } from './timing.js';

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

/** What operators do today: one `sqlite3 -readonly` for each store. The first run warms the cache. */
export async function baselineMs(root: string): Promise<number> {
  const stores = storesOf(root);
  const audit = (): void => stores.forEach((store) => execFileSync('sqlite3', ['-readonly', store, AUDIT_SQL]));
  audit();
  const milliseconds = await medianOf(9, () => timed(audit));
  // The shell leaves sidecars behind, which only a writer's close removes.
  for (const store of stores) new Writer(store).store.exec('SELECT 1 FROM sessions LIMIT 1').close();
  return milliseconds;
}
