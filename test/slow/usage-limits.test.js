import { expect, test } from 'vitest';
import { MAX_NAMED_PAIRS } from '../../src/hermes/usage/counters.js';
import { makeHome, only } from '../support/fixtures.js';

const [SESSIONS, MODELS] = [13_000, 10_000];
const upTo = (count) => `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT ${count})`;

test('past the limits of sessions and of model names, the sums stay exact and the series stay few', async () => {
  const home = makeHome({ default: { store: { messages: 0, sessions: 0 } } });
  home.sql(
    'default',
    `${upTo(SESSIONS)} INSERT INTO sessions (id, source, started_at) SELECT 's' || i, 'cli', unixepoch() - 100000 - i FROM n;
    INSERT INTO session_model_usage (session_id, model, input_tokens, first_seen, last_seen)
    SELECT id, 'old' || ((4 * s.rowid + i) % ${MODELS}), s.rowid, started_at, started_at FROM sessions AS s, (${upTo(4)} SELECT i FROM n)`,
  );
  const server = await home.serve(only('usage'));
  const figures = async () => {
    const metrics = await server.scrape();
    const counters = metrics.all('tokens_total', { kind: 'input' });
    const counted = counters.reduce((sum, { value }) => sum + value, 0);
    return { week: metrics.get('session_tokens', { window: '7d', kind: 'input' }), counted, pairs: counters.length };
  };
  const stored = 2 * SESSIONS * (SESSIONS + 1);
  await expect.poll(figures).toEqual({ week: stored, counted: 0, pairs: 10 });

  const writer = await home.writer();
  await writer.exec(`${upTo(MODELS)} INSERT INTO session_model_usage (session_id, model, input_tokens, first_seen, last_seen)
    SELECT 's' || i, 'new' || i, 3, unixepoch('subsec'), unixepoch('subsec') FROM n`);
  await expect.poll(figures).toEqual({ week: stored + 3 * MODELS, counted: 3 * MODELS, pairs: MAX_NAMED_PAIRS + 1 });
});
