import { expect, test } from 'vitest';
import { judge } from '../../src/checks/judge/judge.js';
import { plainText } from '../../src/system/phrase.js';
import { NO_POLICY } from '../../src/checks/policy/policy.js';
import { memoryOf } from '../support/snapshots.js';

const [GIB, DAY, NOW] = [2 ** 30, 86_400, 1_800_000_000];
const device = '7';

/** The findings about one profile on a disk, with sizes in GiB. `before` is the free space in a report of two days ago. */
function findings({ free, size = 100, store = 0.1, parts = {}, copies = 0, before }) {
  const sample = (name, gib, labels) => ({ name, value: gib * GIB, labels });
  const samples = [
    sample('filesystem_free_bytes', free, { device }),
    sample('filesystem_size_bytes', size, { device }),
    sample('store_size_bytes', store),
    sample('store_backup_bytes', copies),
    ...Object.entries(parts).map(([part, gib]) => sample('home_part_bytes', gib, { part })),
  ];
  const profiles = [{ name: 'ada', home: '/h/profiles/ada' }];
  const snapshot = {
    takenAt: NOW,
    hostname: 'host',
    build: {},
    intervals: [],
    pending: [],
    roots: [{ name: 'h', path: '/h', isListed: true, profiles, ignored: [] }],
    results: [{ collector: 'disk', root: 'h', profile: 'ada', samples, notes: {}, seconds: 0, succeededAt: NOW }],
  };
  const results = [{ ...snapshot.results[0], samples: [sample('filesystem_free_bytes', before, { device })] }];
  const earlier = before && memoryOf({ ...snapshot, results }, NOW - 2 * DAY);
  return judge(snapshot, NO_POLICY, earlier).findings.filter(({ alert }) => alert !== 'HermesStoreLarge');
}

test.each([
  [{ free: 100, size: 1000 }, []],
  [{ free: 11, size: 1000 }, []],
  [{ free: 9, size: 1000 }, ['HermesDiskNearlyFull']],
  [{ free: 30, before: 49 }, []],
  [{ free: 30, before: 51 }, ['HermesDiskFillingUp']],
  [{ free: 30, before: 10 }, []],
  [{ free: 30, store: 15 }, []],
  [{ free: 30, store: 16 }, ['HermesNoRoomToVacuum']],
  [{ free: 60, parts: { backups: 8 }, copies: 1 }, ['HermesHomePartLarge']],
  [{ free: 60, parts: { backups: 8 }, copies: 7 }, ['HermesStoreBackupsLarge']],
])('%j gives %j', (figures, expected) => {
  expect(findings(figures).map(({ alert }) => alert)).toEqual(expected);
});

test('a full disk explains the lack of room to VACUUM and the fall, and needs no figure for any part', () => {
  const [page, ...rest] = findings({ free: 1, store: 2, before: 20 });
  expect([page.summary, plainText(page.next)]).toEqual([
    'The disk has 1.0 GiB free of 100.0 GiB.',
    'Find the disk in `df -h` and what fills it with `du -xh MOUNT | sort -h | tail`, and move or delete it.',
  ]);
  expect(rest.map(({ explained_by: cause }) => cause)).toEqual([page.alert, page.alert]);
});

test('each finding names a part, and how to shrink it', () => {
  const said = findings({ free: 20, before: 60, store: 11, parts: { store: 11, sessions: 40, other: 2 } });
  expect(said.map(({ summary }) => summary).sort()).toEqual([
    expect.stringMatching(
      /20.0 GiB of free space will be gone in (24 h|1 d).* is sessions, with 40.0 GiB, in the profile ada of \/h\.$/,
    ),
    expect.stringMatching(/to VACUUM the 11.0 GiB store of ada\..* is sessions, with 40.0 GiB/),
    "The sessions in the profile's folder take 40.0 GiB.",
  ]);
  for (const { next } of said) expect(plainText(next)).toContain('request_dump_');
});
