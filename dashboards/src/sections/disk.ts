import { HOME_PARTS } from '../../../src/hermes/disk.js';
import { BYTES, COUNT, SHARE } from '../display.js';
import type { Section } from '../frame.js';
import { graphPanel } from '../graphs.js';
import type { PanelBuilder } from '../panels.js';
import { aggregate, having, highest, MOST_LINES, PROFILE, series } from '../queries.js';
import { ranked, STATUS, withStatus } from '../status.js';
import { heading, HOST_COLUMN, OWNER_COLUMNS, tablePanel } from '../tables.js';

/** Each profile repeats the figures of its disk, so they are never summed. */
const DISK = ['instance', 'device'];
const FREE = series('filesystem_free_bytes');
const SIZE = series('filesystem_size_bytes');
const PARTS = series('home_part_bytes');

function disksTable(): PanelBuilder {
  const free = aggregate('min', DISK, FREE);
  const status = `${having(`(${ranked()})`, DISK, FREE)} or ${withStatus('no alert', FREE)}`;
  return tablePanel({
    title: 'Disks',
    description: "Each file system that holds a chosen profile's store.",
    columns: [
      HOST_COLUMN,
      { name: 'Device', key: 'device' },
      { name: 'Status', expr: status, ...STATUS },
      { name: 'Free', expr: free, ...BYTES },
      { name: 'Size', expr: SIZE, ...BYTES },
      { name: 'Share free', expr: `${free} / ${aggregate('max', DISK, SIZE)}`, ...SHARE },
      { name: 'Profiles', expr: aggregate('count', DISK, FREE), ...COUNT },
    ],
  });
}

function homesTable(): PanelBuilder {
  const total = `${aggregate('sum', PROFILE, PARTS)} and ${aggregate('count', PROFILE, PARTS)} == ${HOME_PARTS.length}`;
  return tablePanel({
    title: 'Disk use by part',
    description:
      "Each profile's folder, as du counts it. A part too large to count has no figure, and then neither has the total.",
    rows: series('profile_info'),
    columns: [
      ...OWNER_COLUMNS,
      { name: 'Total', expr: total, ...BYTES },
      ...HOME_PARTS.map((part) => ({
        name: heading(part),
        expr: series('home_part_bytes', `part="${part}"`),
        ...BYTES,
      })),
    ],
  });
}

export function disk(tableHeight: number): Section {
  return {
    title: 'Disk',
    strips: [
      [5, disksTable()],
      [tableHeight, homesTable()],
      [
        8,
        graphPanel({
          title: 'Free space',
          description: 'What users other than root can still write.',
          unit: 'bytes',
          owner: 'device {{device}} @ {{instance}}',
          lines: [[aggregate('min', DISK, FREE)]],
        }),
        graphPanel({
          title: 'Largest parts',
          description: `The ${MOST_LINES} largest parts of the chosen profiles' folders.`,
          unit: 'bytes',
          lines: [[highest(PARTS), '{{part}}']],
        }),
      ],
    ],
  };
}
