import { LATEST } from '../../../scripts/alerts/exporter-rules.js';
import { BYTES, COUNT, moment, named, UNKNOWN, YES_NO } from '../display.js';
import type { Section } from '../frame.js';
import { graphPanel } from '../graphs.js';
import { aggregate, anySeries, findings, HOST, ROOT, series, targetUp } from '../queries.js';
import { ranked, stateOf, STATUS, withStatus } from '../status.js';
import { HOST_COLUMN, ROOT_COLUMN, tablePanel } from '../tables.js';

const PROFILES = series('profile_info');

const UP = targetUp();

const hostsTable = tablePanel({
  title: 'Hosts',
  description: 'Each exporter, with the worst status of anything on its host, and any OpenClaw beside Hermes.',
  subjects: UP,
  columns: [
    HOST_COLUMN,
    {
      name: 'Status',
      expr: [
        `(${ranked([], LATEST)}) and ${findings()}`,
        withStatus('asleep', `(${targetUp('sleeps="true"')} == 0)`),
        withStatus('host down', `(${UP} == 0)`),
        withStatus('no alert', UP),
        `${anySeries('area_state')} < ${stateOf('retired')}`,
      ].join(' or '),
      ...STATUS,
      absent: UNKNOWN,
    },
    { name: 'Exporter', expr: UP, ...named('down', 'up') },
    { name: 'Version', expr: series('exporter_build_info'), label: 'version' },
    { name: 'Profiles', expr: aggregate('count', HOST, PROFILES), ...COUNT },
    { name: 'OpenClaw', expr: `${series('openclaw_state')} == 1`, label: 'state' },
    { name: 'OpenClaw version', expr: series('openclaw_info'), label: 'version' },
    { name: 'OpenClaw update', expr: series('openclaw_update_available'), ...YES_NO },
    { name: 'OpenClaw size', expr: series('openclaw_size_bytes'), ...BYTES },
  ],
});

const installsTable = tablePanel({
  title: 'Installs',
  description: 'Each Hermes root and its install. Orphaned units are gateway services whose profile is gone.',
  rows: PROFILES,
  columns: [
    HOST_COLUMN,
    ROOT_COLUMN,
    { name: 'Folder', expr: series('root_info'), label: 'path', width: 220 },
    { name: 'Hermes', expr: series('install_info'), label: 'version' },
    { name: 'Commits behind', expr: series('commits_behind'), ...COUNT },
    { name: 'Update', expr: series('update_available'), ...YES_NO },
    { name: 'Checked', ...moment(series('update_check_timestamp_seconds')) },
    { name: 'Paused', expr: series('paused'), ...YES_NO },
    { name: 'Ignored folders', expr: aggregate('sum', ROOT, series('ignored_directories')), ...COUNT },
    { name: 'Orphaned units', expr: series('orphaned_services'), ...COUNT },
  ],
});

const commitsBehind = graphPanel({
  title: 'Commits behind',
  description: 'A gap is a time with no trustworthy evidence.',
  unit: 'locale',
  owner: '{{instance}} {{root}}',
  lines: [[series('commits_behind')]],
  limits: ['commits-behind'],
});

export const hosts: Section = {
  title: 'Hosts',
  strips: [
    [6, hostsTable],
    [6, installsTable],
    [7, commitsBehind],
  ],
};
