import { openDatabase } from '../sqlite/driver.js';
import { HOUR, MINUTE, nowSeconds } from '../system/time.js';
import { CENSUS, HERMES_VERSION } from './census.js';
import { gatewayState, isoTime, profileHome, writeFiles } from './home.js';

const HEARTBEAT_MS = 30_000;
/** It has a gateway of its own, which dies at each start. */
const STANDALONE = 'larch';

/** This process plays a multiplexer. It has lost one of birch's two platforms, and cedar's only one. */
export function addGateways(root: string): void {
  const served = Object.keys(CENSUS).filter((name) => name !== STANDALONE);
  const connected = { state: 'connected' };
  const platforms = {
    telegram: connected,
    api_server: connected,
    'birch:telegram': connected,
    'birch:discord': { state: 'retrying' },
    'cedar:telegram': { state: 'fatal' },
    'oak:slack': connected,
    'pine:matrix': connected,
  };
  const fields = { served_profiles: served, platforms, session_store: { status: 'ok' }, code_version: HERMES_VERSION };
  writeFiles(root, { 'gateway_state.json': gatewayState(process.pid, fields) });

  const delivered = Array.from({ length: 40 }, (_, hours): [string, number] => ['delivered', hours * HOUR]);
  addDeliveries(`${root}/state.db`, [...delivered, ['failed', 2 * HOUR], ['abandoned', 30 * HOUR]]);

  const startedAt = nowSeconds();
  const beat = (): void => {
    const starts = Array.from({ length: 12 }, (_, start) => nowSeconds() - (12 - start) * 4 * MINUTE);
    writeFiles(root, {
      'state/gateway.heartbeat': { pid: process.pid, updated_at: isoTime(0), start_time: startedAt },
    });
    writeFiles(profileHome(root, STANDALONE), { 'gateway-starts.log': `${starts.join('\n')}\n` });
  };
  beat();
  setInterval(beat, HEARTBEAT_MS).unref();
}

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
