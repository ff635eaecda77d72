import fs from 'node:fs';
import { expect, test } from 'vitest';
import { FORMAT_VERSION } from '../../../src/audit/audit.js';
import { newsIn } from '../../support/audits.js';
import { makeHome, REBUILD_TRIGRAM, run, tempFolder } from '../../support/fixtures.js';
import { savedFleet } from '../../support/saved-fleet.js';

/** Each file in saved/ is what `report --json` printed of `savedFleet` in that version of the format. */
const fileOf = (version) => `test/integration/report/saved/version-${version}.json`;
const versions = Array.from({ length: FORMAT_VERSION }, (_, position) => position + 1);

/** These differ from run to run, or are for people, so only their types must hold. */
const VARYING =
  /_at$|^(summary|next_step|message|path|hostname|device|history_seconds|messages_per_day)$|^(home|week)_/;
const UNPINNED = ['format_version', 'for_next_report', 'disks', 'off', 'spenders'];

/** What today's JSON must have, to have all that an older one had. Lists may have grown. */
function promised(value, key = '') {
  if (value === null) return VARYING.test(key) ? expect.toBeOneOf([null, expect.anything()]) : null;
  if (Array.isArray(value))
    return expect.arrayContaining(UNPINNED.includes(key) ? [] : value.map((item) => promised(item)));
  if (UNPINNED.includes(key) || VARYING.test(key)) return expect.any(value.constructor);
  if (typeof value !== 'object') return value;
  return expect.objectContaining(
    Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, promised(inner, name)])),
  );
}

test('every released key is unchanged, and every version compares', async () => {
  const home = makeHome(savedFleet(), `${tempFolder()}/.hermes`);
  const report = async (...args) => JSON.parse((await run(['report', '--json', ...home.flags, ...args])).stdout);

  // Version 2 was saved with no verdict on the stores.
  const today = await report('--no-collector.integrity');
  for (const version of versions) {
    const released = JSON.parse(fs.readFileSync(fileOf(version), 'utf8'));
    for (const [key, value] of Object.entries(released))
      expect(today[key], `${key} of version ${version}`).toEqual(promised(value, key));
    expect(today.profiles.map(({ profile }) => profile)).toEqual(released.profiles.map(({ profile }) => profile));
  }

  home.sql('holed', REBUILD_TRIGRAM);
  home.sql('default', 'DELETE FROM messages WHERE id > 150');
  for (const compared of await Promise.all(versions.map((version) => report('--compare', fileOf(version))))) {
    expect(newsIn(compared)).toEqual([
      'new HermesMessagesDropped default',
      'resolved HermesTrigramCoverageLow holed',
      'resolved HermesSearchIndexIncomplete holed',
      'unseen broken',
    ]);
    expect(compared.profiles.map(({ change }) => change.messages)).toEqual([-1350, null, 0]);
    expect(compared.findings.filter(({ status }) => status === 'standing').map(({ alert }) => alert)).toEqual([
      'HermesStoreUnreadable',
      'HermesMemoryNearlyFull',
      'HermesVersionDrift',
    ]);
  }

  const manual = fs.readFileSync('docs/report.md', 'utf8');
  const keys = [today, today.findings[0], today.roots[0]].flatMap(Object.keys);
  expect(keys.filter((key) => !manual.includes(`\`${key}\``))).toEqual([]);
});
