import type { Area } from '../../../src/checks/catalogue/language/check.js';
import { UNKNOWN } from '../display.js';
import type { PanelBuilder } from '../panels.js';
import { having, HOST, PROFILE, REMEMBERED, series } from '../queries.js';
import {
  alertCases,
  areaStatus,
  HOSTS_DOWN,
  PROFILE_AREAS,
  profileAlerts,
  quietCases,
  STATUS,
  worst,
} from '../status.js';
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

const PROFILES = series('profile_info');
const ON_HOSTS_DOWN = having(`last_over_time(${PROFILES}[${REMEMBERED}])`, HOST, HOSTS_DOWN);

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
    columns: [
      ...OWNER_COLUMNS,
      {
        name: 'Status',
        expr: worst(PROFILE, { ...alertCases(profileAlerts), 'host down': ON_HOSTS_DOWN, ...quietCases(PROFILES) }),
        ...STATUS,
        absent: UNKNOWN,
        width: 130,
      },
      ...areaColumns,
      { name: 'Gateway is', ...GATEWAY_STATE },
    ],
  });
}
