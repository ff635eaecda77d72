import { expect, test } from 'vitest';
import { cronJob, gatewayState } from '../../../src/demo/home.js';
import { makeHome, run } from '../../support/fixtures.js';

const SECRET = 'hunter2marker';

test.each(['logfmt', 'json'])('no secret reaches a metric, a %s log, the page or the report', async (format) => {
  const texts = {
    name: SECRET,
    prompt: SECRET,
    last_error: SECRET,
    last_delivery_error: SECRET,
    last_status: SECRET,
    skills: ['a'],
  };
  const sound = {
    store: { messages: 20, text: () => SECRET },
    '.env': `KEY=${SECRET}`,
    'auth.json': { token: SECRET },
    'config.yaml': `model: {default: a, provider: "\${${SECRET}}", api_key: ${SECRET}}\nskills: {external_dirs: [/${SECRET}]}\n? [${SECRET}]\n: z`,
    'memories/MEMORY.md': SECRET,
    'cron/jobs.json': [cronJob('a', texts), cronJob('b', { schedule: { kind: 'cron', expr: SECRET } })],
    [`cron/output/a/${SECRET}.md`]: SECRET,
    ESTOP: { reason: SECRET },
    'gateway_state.json': gatewayState(1, { exit_reason: SECRET, argv: [SECRET] }),
  };
  const brokenConfigs = [
    `key: "${SECRET}`,
    `key: *${SECRET}`,
    `a: 1\n ${SECRET}: [`,
    SECRET,
    `memory: {memory_char_limit: ${SECRET}}`,
    `<<: ${SECRET}`,
    `key: !${SECRET} y`,
  ];
  const home = makeHome({
    default: sound,
    ...Object.fromEntries(brokenConfigs.map((text, position) => [`config${position}`, { 'config.yaml': text }])),
    torn: Object.fromEntries(
      ['state.db', 'cron/jobs.json', 'gateway_state.json', 'gateway.pid', '.update_check'].map((name) => [
        name,
        `{"a": ${SECRET}`,
      ]),
    ),
    ticker: { 'SOUL.md': '', 'cron/ticker_heartbeat': SECRET },
    schema: { store: { messages: 2 } },
  });
  home.sql(
    'default',
    `INSERT INTO sessions (id, source, started_at) VALUES ('s', '${SECRET}', 0); INSERT INTO state_meta VALUES ('fts_rebuild_deferral', '${SECRET}')`,
  );
  home.sql(
    'schema',
    `PRAGMA writable_schema = ON; UPDATE sqlite_master SET sql = 'CREATE ${SECRET}' WHERE name = 'state_meta'`,
  );

  const flags = ['--log.level', 'debug', '--log.format', format, '--collector.integrity', '--retired-models', 'a'];
  const server = await home.serve(flags);
  await expect
    .poll(async () => (await server.scrape()).all('collector_success', { collector: 'integrity' }).length)
    .toBe(11);
  const metrics = await server.scrape();
  const page = await (await fetch(server.url)).text();
  const reports = await Promise.all(
    [[], ['--json']].map((extra) => run(['report', ...home.flags, ...flags, ...extra])),
  );

  expect(metrics.failures.filter((failure) => failure.startsWith('memory/config'))).toHaveLength(brokenConfigs.length);
  expect(metrics.failures.filter((failure) => failure.includes('/default'))).toEqual([]);
  for (const output of [metrics.text, page, server.stderr, ...reports.map(({ stdout, stderr }) => stdout + stderr)]) {
    expect(output).toContain('config0');
    expect(output).not.toContain(SECRET);
  }
});
