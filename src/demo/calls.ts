import type { Connection } from '../sqlite/driver.js';
import { nowSeconds } from '../system/time.js';

/** One or more calls to a model. */
export interface Calls {
  session: string;
  /** These three apply only where the session is new. */
  source?: string;
  parent?: string;
  profile?: string;
  model?: string;
  /** Names an auxiliary call, such as `compression`. */
  task?: string;
  at?: number;
  calls?: number;
  input?: number;
  output?: number;
  cacheRead?: number;
  cacheWrite?: number;
  /** Left out for a model that Hermes has no price for. */
  cost?: number;
}

const DEMO_MODEL = 'example/alpha-2';

const DEFAULTS = { source: 'cli', parent: null, profile: null, model: DEMO_MODEL, task: '', calls: 1 };
const NO_TOKENS = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
const PARAMETERS = {
  api_call_count: ':calls',
  input_tokens: ':input',
  output_tokens: ':output',
  cache_read_tokens: ':cacheRead',
  cache_write_tokens: ':cacheWrite',
  estimated_cost_usd: ':cost',
};
const INCREMENTS = Object.entries(PARAMETERS)
  .map(([column, parameter]) => `${column} = coalesce(${column}, 0) + ${parameter}`)
  .join();

/** Calls with `input` fresh tokens each, and twice as many from the cache. The price is in dollars for a million. */
export function ordinaryCalls(calls: number, input: number, price = 1): Omit<Calls, 'session'> {
  const fresh = calls * input;
  const tokens = {
    input: fresh,
    output: Math.round(fresh / 5),
    cacheRead: 2 * fresh,
    cacheWrite: Math.round(fresh / 10),
  };
  return { calls, ...tokens, cost: (fresh * price) / 1e6 };
}

/** Records calls as Hermes does: in the usage table if there is one, and in the session's row unless they are auxiliary. */
export function callRecorder(store: Connection): (calls: Calls) => void {
  const start = store.prepare(`
    INSERT OR IGNORE INTO sessions (id, source, parent_session_id, profile_name, started_at)
    VALUES (:session, :source, :parent, :profile, :at)`);
  const addToSession = store.prepare(
    `UPDATE sessions SET ${INCREMENTS}, model = :model, cost_status = :status WHERE id = :session`,
  );
  const addToUsage = store.prepare("SELECT 1 FROM sqlite_master WHERE name = 'session_model_usage'").get()
    ? store.prepare(`
        INSERT INTO session_model_usage (session_id, model, task, cost_status, first_seen, last_seen, ${Object.keys(PARAMETERS).join()})
        VALUES (:session, :model, :task, :status, :at, :at, ${Object.values(PARAMETERS).join()})
        ON CONFLICT DO UPDATE SET ${INCREMENTS}, cost_status = :status, last_seen = :at`)
    : undefined;

  return (calls) => {
    const status = calls.task ? null : calls.cost === undefined ? 'unknown' : 'estimated';
    const values = { ...DEFAULTS, ...NO_TOKENS, at: nowSeconds(), ...calls, cost: calls.cost ?? 0, status };
    start.run(values);
    if (!calls.task) addToSession.run(values);
    addToUsage?.run(values);
  };
}
