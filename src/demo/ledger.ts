import { openDatabase } from '../sqlite/driver.js';
import { nowSeconds } from '../system/time.js';

/** Adds replies to a store's delivery ledger, which Hermes makes on first use. Each is its state and its age in seconds. */
export function addDeliveries(
  store: string,
  replies: [state: string, age: number][],
  text = 'An invented reply.',
): void {
  const connection = openDatabase(store, { fileMustExist: true });
  connection.exec(`
    CREATE TABLE IF NOT EXISTS delivery_obligations (
      obligation_id TEXT PRIMARY KEY, platform TEXT, content TEXT, state TEXT, attempts INTEGER DEFAULT 0,
      created_at REAL, updated_at REAL, last_error TEXT)`);
  const add = connection.prepare(`
    INSERT INTO delivery_obligations (obligation_id, platform, content, state, created_at, updated_at)
    VALUES (hex(randomblob(12)), 'telegram', :text, :state, :at, :at)`);
  connection.transaction(() => {
    for (const [state, age] of replies) add.run({ text, state, at: nowSeconds() - age });
  })();
  connection.close();
}
