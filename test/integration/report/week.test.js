import fs from 'node:fs';
import { expect, test } from 'vitest';
import { makeHome, now, REBUILD_TRIGRAM, run, tempFolder } from '../../support/fixtures.js';

test('over a week, the daily check prints exactly what changed', async () => {
  const home = makeHome({
    default: { store: { messages: 3000 }, '.update_check': { ts: now(), behind: 0 } },
    ada: { store: { messages: 2400 } },
  });
  const folder = tempFolder();
  const [saved, config] = [`${folder}/audit.json`, `${folder}/exporter.yml`];
  fs.writeFileSync(config, '');

  /** The verdict, the headings, and whom each item is about. */
  async function day() {
    const args = ['--quiet', '--compare', saved, '--save', saved, '--config.file', config];
    const { code, stdout, stderr } = await run(['report', ...home.flags, ...args]);
    expect([code, stderr]).toEqual([0, '']);
    day.text = stdout.replace(/\s+/g, ' ');
    return stdout && stdout.match(/^[A-Z]+(?=: )|^(?:New|Over|Not seen)$|^[A-Z]+ {2}\w+: [\w ]*\w|^- \w+(?= and)/gm);
  }

  expect(await day()).toBe('');

  home.sql('ada', "INSERT INTO messages_fts_trigram (messages_fts_trigram) VALUES ('delete-all')");
  expect(await day()).toEqual(['URGENT', 'New', 'URGENT  ada: Trigram coverage low']);
  expect(day.text).toContain('+0 messages, -1,200 indexed.');

  expect(await day()).toBe('');

  home.add('default', { '.exporter-pause': '' });
  home.sql('default', 'DELETE FROM messages WHERE id > 300');
  expect(await day()).toEqual(['URGENT', 'Not seen', '- default']);
  expect(day.text).toMatch(/default and ada: store, usage, .* \(paused\).*Not repeated here: 1 standing finding\./);

  fs.rmSync(home.path('default', '.exporter-pause'));
  expect(await day()).toEqual(['URGENT', 'New', 'WARNING  default: Messages dropped']);
  expect(day.text).toContain('-2,700 messages');

  fs.writeFileSync(config, 'accept:\n  - alert: HermesTrigramCoverageLow\n    profile: ada\n');
  expect(await day()).toBe('');

  home.sql('ada', REBUILD_TRIGRAM);
  expect(await day()).toEqual(['OK', 'Over', 'RESOLVED  ada: Trigram coverage low']);

  expect(await day()).toBe('');
});
