import { TARGET_UP } from '../../../scripts/alerts/exporter-rules.js';
import type { Area } from '../../../src/checks/catalogue/language/check.js';
import { PREFIX } from '../../../src/checks/catalogue/language/metrics.js';
import { PROFILE_AREAS } from '../../../src/exposition/area-series.js';
import { UNKNOWN } from '../display.js';
import type { PanelBuilder } from '../panels.js';
import { having, HOST, PROFILE, REMEMBERED, series } from '../queries.js';
import { AREA_STATE, areaStatus, ON_DISKS, ranked, STATUS, withStatus } from '../status.js';
import { heading, OWNER_COLUMNS, tablePanel, type QueryColumn } from '../tables.js';
import { GATEWAY_STATE } from './gateway.js';

/** Each area has a column under its own name, but for these. Areas with one heading share a column. */
const HEADINGS: Record<string, string> = {
  wal: 'WAL',
  platforms: 'Gateway',
  services: 'Gateway',
  jobs: 'Cron',
  profile: 'Setup',
};
const headingOf = ({ name }: Area): string => HEADINGS[name] ?? heading(name);

const lately = (profiles: string): string => `last_over_time(${profiles}[${REMEMBERED}])`;
const LATELY = lately(series('profile_info'));
const HOSTS_AWAY = `${TARGET_UP} == 0`;
const ON_HOSTS_DOWN = having(withStatus('host down', lately(`${PREFIX}profile_info`)), HOST, HOSTS_AWAY);

const areaColumns = [...new Set(PROFILE_AREAS.map(headingOf))].map((name): QueryColumn => ({
  name,
  expr: areaStatus(PROFILE_AREAS.filter((area) => headingOf(area) === name)),
  ...STATUS,
  absent: UNKNOWN,
}));

export function profilesTable(): PanelBuilder {
  return tablePanel({
    title: 'Profiles',
    description:
      "Each profile's worst alert, and its worst in each area; Setup is memory, config and skills. " +
      'Grey could not be judged. A dash has nothing to judge.',
    subjects: `${series('profile_info')} or ${having(LATELY, HOST, HOSTS_AWAY)}`,
    columns: [
      ...OWNER_COLUMNS,
      {
        name: 'Status',
        expr: having(`(${[ranked(), AREA_STATE, ON_DISKS, ON_HOSTS_DOWN].join(' or ')})`, PROFILE, LATELY),
        ...STATUS,
        absent: UNKNOWN,
        width: 130,
      },
      ...areaColumns,
      { name: 'Gateway is', ...GATEWAY_STATE },
    ],
  });
}
