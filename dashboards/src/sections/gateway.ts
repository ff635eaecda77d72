import { gatewayPlatforms } from '../../../src/checks/catalogue/gateway-platforms.js';
import { PREFIX } from '../../../src/checks/catalogue/language/metrics.js';
import { COUNT, moment, named, YES_NO } from '../display.js';
import type { Section } from '../frame.js';
import { graphPanel } from '../graphs.js';
import type { PanelBuilder } from '../panels.js';
import { aggregate, chosenOnly, each, PROFILE, series } from '../queries.js';
import { itemStatus, STATUS } from '../status.js';
import { OWNER_COLUMNS, tablePanel } from '../tables.js';

const PLATFORMS = series('gateway_platform_up');
/** The log may contradict the state file. */
const WORKING = `(0 * max without (failure) (${series('platform_failing_timestamp_seconds')}) or ${PLATFORMS})`;

/** Best first. The worst that holds counts. */
const STATES = {
  up: 'gateway_up',
  stopped: 'gateway_stopped == 1',
  deaf: `gateway_chat_platforms{state="connected"} == 0 or ${PREFIX}platforms_all_failing`,
  stuck: 'gateway_responsive == 0',
  down: 'gateway_up == 0',
};

/** A shared gateway's death pages once, for the profile that launched it. This shows it for all that it served. */
export const GATEWAY_STATE = {
  expr: chosenOnly(
    Object.values(STATES)
      .map((holds, rank) => each(rank, `(${PREFIX}${holds})`))
      .toReversed()
      .join(' or '),
  ),
  ...named(...Object.keys(STATES)),
};

function gatewaysTable(): PanelBuilder {
  return tablePanel({
    title: 'Gateways',
    description:
      'Stopped is on purpose, stuck has a stale heartbeat, and deaf has no chat platform connected. Starts are of the last hour.',
    rows: series('profile_info'),
    columns: [
      ...OWNER_COLUMNS,
      { name: 'State', ...GATEWAY_STATE },
      { name: 'Served by', expr: series('gateway_served_by'), label: 'host_profile' },
      { name: 'Known by', expr: series('gateway_process_visible'), ...named('heartbeat', 'process') },
      { name: 'Heartbeat', ...moment(series('gateway_heartbeat_timestamp_seconds')), width: 150 },
      { name: 'Transcripts', expr: series('gateway_session_store_up'), ...named('being lost', 'saved') },
      { name: 'Needs restart', expr: series('gateway_restart_pending'), ...YES_NO },
      { name: 'Starts', expr: series('gateway_recent_starts'), ...COUNT },
      {
        name: 'Lost replies',
        expr: aggregate('sum', PROFILE, series('gateway_deliveries', 'state=~"failed|abandoned"')),
        ...COUNT,
      },
    ],
  });
}

function platformsTable(): PanelBuilder {
  return tablePanel({
    title: 'Platforms',
    description: 'Those of a live gateway that are neither paused nor disabled.',
    subjects: PLATFORMS,
    columns: [
      { name: 'Platform', key: 'platform' },
      ...OWNER_COLUMNS,
      { name: 'Status', expr: itemStatus(PLATFORMS, 'platform', gatewayPlatforms), ...STATUS },
      { name: 'State', expr: WORKING, ...named('down', 'connected') },
    ],
  });
}

function servicesTable(): PanelBuilder {
  const state = `${series('gateway_service_state')} == 1`;
  return tablePanel({
    title: 'Services',
    description: "Each profile's systemd unit or launchd job.",
    rows: state,
    columns: [
      ...OWNER_COLUMNS,
      { name: 'Unit', expr: series('gateway_service_looping'), label: 'unit', width: 220 },
      { name: 'State', expr: state, label: 'state' },
      { name: 'Restarts', expr: series('gateway_service_restarts'), ...COUNT },
      { name: 'Looping', expr: series('gateway_service_looping'), ...YES_NO },
    ],
  });
}

export const gateway: Section = {
  title: 'Gateway',
  strips: [
    [4, gatewaysTable()],
    [6, platformsTable(), servicesTable()],
    [
      6,
      graphPanel({
        title: 'Gateway and platforms up',
        description: '1 while a live gateway serves the profile, and while a platform is connected.',
        unit: 'locale',
        lines: [
          [series('gateway_up'), 'gateway'],
          [WORKING, '{{platform}}'],
        ],
      }),
    ],
  ],
};
