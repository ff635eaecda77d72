import type { Audit, ProfileRow } from '../../audit/audit.js';
import { FIGURES, SECTIONS, type FigureKey } from '../../audit/figures.js';
import { figureCell, placeName } from '../show/cells.js';
import { figuresTable, JOBS_NOTE, jobsTable, knownKeys, platformsTable, spendersTable } from '../show/tables.js';
import { formatMoment } from '../show/values.js';
import { heading, note, table, titled, type Block } from './blocks.js';

/** Every figure, section by section. */

/** The star is the renderers' mark for a last known figure. */
export function oldFiguresNote(audit: Audit, rows: ProfileRow[], keys: FigureKey[]): Block[] {
  const times = rows.flatMap((row) => keys.flatMap((key) => row.last_known[key]?.at ?? []));
  const ages = new Set([Math.max(...times), Math.min(...times)].map((time) => formatMoment(time, audit.generated_at)));
  return note(times.length > 0 && `A star marks a figure as it was last seen, ${[...ages].join(' to ')}.`);
}

/** The lists that follow a section's figures. */
function listsOf(section: string, audit: Audit, rows: ProfileRow[]): Block[] {
  if (section === 'spend') return titled('Largest spenders', table(spendersTable(audit, rows)));
  if (section !== 'work') return [];
  const jobs = table(jobsTable(audit, rows));
  return [
    ...titled('Platforms', table(platformsTable(audit, rows))),
    ...titled('Jobs', [...jobs, ...note(jobs.length > 0 && JOBS_NOTE)]),
  ];
}

export function profileSections(audit: Audit, row: ProfileRow): Block[] {
  return SECTIONS.flatMap(({ name, title, keys, note: remark }) => {
    if (knownKeys([row], keys).length === 0) return [];
    const isUsual = (key: FigureKey): boolean =>
      !key.startsWith('gateway_') && !audit.off.some(({ collector }) => collector === FIGURES[key].collector);
    const shown = keys.filter((key) => isUsual(key) || knownKeys([row], [key]).length > 0);
    const figures = shown.map((key) => ({ label: FIGURES[key].label, cell: figureCell(audit, row, key) }));
    const prefix = audit.profiles.length > 1 ? `${placeName(audit, row)}: ` : '';
    return [
      heading(`${prefix}${title}`),
      { kind: 'figures', figures },
      ...oldFiguresNote(audit, [row], keys),
      ...note(remark),
      ...listsOf(name, audit, [row]),
    ];
  });
}

export function fleetSections(audit: Audit): Block[] {
  const { profiles } = audit;
  return SECTIONS.flatMap(({ name, title, keys: all, note: remark }) => {
    const keys = knownKeys(profiles, all);
    const rows = profiles.filter((row) => name === 'store' || knownKeys([row], keys).length > 0);
    if (keys.length === 0) return [];
    return [
      heading(title),
      ...table(figuresTable(audit, keys, rows)),
      ...oldFiguresNote(audit, rows, keys),
      ...note(remark),
      ...listsOf(name, audit, profiles),
    ];
  });
}
