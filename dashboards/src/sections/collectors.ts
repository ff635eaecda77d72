import { COLORS, moment, words } from '../display.js';
import type { Section } from '../frame.js';
import { graphPanel } from '../graphs.js';
import { anySeries, highest, MOST_LINES, series } from '../queries.js';
import { HOST_COLUMN, PROFILE_COLUMN, ROOT_COLUMN, tablePanel } from '../tables.js';

const SUCCESS = anySeries('collector_success');

const collectorsTable = tablePanel({
  title: 'Collectors',
  description:
    "A row with no profile is for the root or host. The exporter's status page and log give a failure in full.",
  rows: SUCCESS,
  columns: [
    { name: 'Collector', key: 'collector' },
    { ...PROFILE_COLUMN, isOptional: true },
    ROOT_COLUMN,
    HOST_COLUMN,
    {
      name: 'State',
      expr: `1 - ${SUCCESS}`,
      isColored: true,
      mappings: [words({ 0: 'has figures', 1: { text: 'failing', color: COLORS.unknown } })],
    },
    { name: 'Reason', expr: anySeries('collector_error'), label: 'reason' },
    { name: 'Last success', ...moment(anySeries('collector_last_success_timestamp_seconds')), width: 150 },
  ],
});

const sampleTime = graphPanel({
  title: 'Sample time',
  description: `How long the ${MOST_LINES} slowest collectors took, the last time that each ran.`,
  unit: 's',
  lines: [[highest(series('collector_duration_seconds')), '{{collector}}']],
});

export const collectors: Section = { title: 'The exporter', strips: [[10, collectorsTable, sampleTime]] };
