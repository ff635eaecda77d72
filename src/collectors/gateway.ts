import { isGatewayUp, readMultiplexers } from '../hermes/gateway.js';
import { defineCollector } from './collector.js';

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
  collect({ profile, shared, emit }) {
    emit('gateway_up', isGatewayUp(profile, shared(readMultiplexers)));
  },
});
