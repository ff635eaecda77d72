import { gatewayOf, readMultiplexers } from '../hermes/gateway.js';
import { defineCollector, type ProfileContext } from './collector.js';

export const gateway = defineCollector({
  name: 'gateway',
  summary: 'Whether a gateway really serves the profile, whatever its state file says.',
  enabledByDefault: true,
  intervalSeconds: 0,
  metrics: {
    gateway_up: {
      help: '1 if a live gateway serves the profile. Absent where there never was one, or it was stopped on purpose.',
    },
  },
  collect({ profile, emit, memo: lastSeenRunning, saveMemo }: ProfileContext<'gateway_up', string>) {
    const found = gatewayOf(profile, readMultiplexers([profile]));
    if (!found || found.status === 'stopped') return;
    const { status, identity } = found;
    if (status === 'running' && identity !== lastSeenRunning) saveMemo(identity);
    // A process that we have seen is in our namespace. Once it is gone, its last heartbeat means nothing.
    emit('gateway_up', status === 'running' || (status === 'beating' && identity !== lastSeenRunning));
  },
});
