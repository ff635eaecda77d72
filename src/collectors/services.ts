import fs from 'node:fs';
import { gatewayHomeOf, isLooping, LOOP_RESTARTS, profileAt, UNIT_NAME_WORD } from '../hermes/gateway/units.js';
import { serviceManager } from '../platform/services/index.js';
import { MANAGER_NAMES, SERVICE_STATES, type ServiceState, type Unit } from '../platform/services/service.js';
import { ifReadable } from '../system/failure.js';
import { listFolder } from '../system/files.js';
import { MINUTE } from '../system/time.js';
import { defineCollector, type CombineContext, type RootContext } from './collector.js';

const byUnit = { unit: 'the name of the systemd unit or launchd job', manager: MANAGER_NAMES };
const metrics = {
  gateway_service_state: {
    help: "1 for the state of the profile's systemd unit or launchd job. Of several, the one most in need of a look.",
    labels: { state: SERVICE_STATES },
  },
  gateway_service_restarts: {
    help: 'How often the service manager has restarted that unit. A start by hand resets it.',
  },
  gateway_service_looping: {
    help: `1 if the unit has been restarted ${LOOP_RESTARTS} times or more, and is being restarted again.`,
    labels: byUnit,
  },
};
const rootMetrics = {
  orphaned_services: { help: 'Gateway units of this root whose profile is gone.' },
  orphaned_service_info: { help: 'Always 1; the labels name such a unit.', labels: byUnit, onlyOnFault: true },
} as const;

type Metric = keyof typeof metrics | keyof typeof rootMetrics;

interface Service {
  home: string;
  /** Undefined where the home is outside this root. */
  profile: string | undefined;
  labels: { unit: string; manager: Unit['manager'] };
  state: ServiceState;
  restarts: number | undefined;
  isLooping: boolean;
}

interface Found {
  services: Service[];
  /** If not, a unit's profile may exist unseen, so no unit is called orphaned. */
  canListProfiles: boolean;
}

export const services = defineCollector({
  name: 'services',
  summary: "The state of each gateway's systemd unit or launchd job, and units whose profile is gone.",
  enabledByDefault: true,
  intervalSeconds: MINUTE,
  metrics,
  rootMetrics,
  // A profile may be a link to a folder elsewhere, and its unit then names that folder.
  collect: ({ profile }) => fs.realpathSync(profile.home),
  collectRoot: findServices,
  combine: emitServices,
});

async function findServices({ target: { root, userHome }, memo }: RootContext<never>): Promise<Found | undefined> {
  if (userHome === undefined) return undefined;
  const last = memo<Service[]>('services');
  const manager = serviceManager();
  const homes = new Map<Unit, string>();
  for (const unit of await manager.findUnits(userHome, UNIT_NAME_WORD)) {
    const home = gatewayHomeOf(unit, userHome);
    if (home !== undefined) homes.set(unit, home);
  }

  const statuses = await manager.queryUnits([...homes.keys()]);
  const found = [...homes].flatMap(([unit, home]): Service[] => {
    const status = statuses.get(unit);
    if (!status) return [];
    const earlier = last.value?.find(({ labels }) => labels.unit === unit.name && labels.manager === unit.manager);
    const { state, restarts } = status;
    const labels = { unit: unit.name, manager: unit.manager };
    return [
      {
        home,
        profile: profileAt(home, root),
        labels,
        state,
        restarts,
        isLooping: isLooping(status, earlier?.restarts),
      },
    ];
  });
  last.save(found);
  if (found.length === 0) return undefined;
  return { services: found, canListProfiles: ifReadable(() => listFolder(`${root}/profiles`)) !== undefined };
}

/** Where a profile has several units, an unused one must not hide the one that runs. */
const STATE_ORDER: ServiceState[] = ['active', 'activating', 'deactivating', 'failed', 'inactive'];
const rank = ({ isLooping, state }: Service): number => (isLooping ? -1 : STATE_ORDER.indexOf(state));

function emitServices({ profiles, rootValue, emit }: CombineContext<Metric, string, Found>): void {
  if (!rootValue) return;
  const found = rootValue.services.toSorted((a, b) => rank(a) - rank(b));
  for (const { profile, value: realHome } of profiles) {
    const own = found.filter((service) => service.profile === profile.name || service.home === realHome);
    if (!own[0]) continue;
    for (const state of SERVICE_STATES) emit(profile, 'gateway_service_state', state === own[0].state, { state });
    emit(profile, 'gateway_service_restarts', own[0].restarts);
    for (const service of own) emit(profile, 'gateway_service_looping', service.isLooping, service.labels);
  }

  if (!rootValue.canListProfiles) return;
  const names = new Set(profiles.map(({ profile }) => profile.name));
  const orphans = found.filter(({ profile }) => profile !== undefined && !names.has(profile));
  emit(undefined, 'orphaned_services', orphans.length);
  for (const { labels } of orphans) emit(undefined, 'orphaned_service_info', 1, labels);
}
