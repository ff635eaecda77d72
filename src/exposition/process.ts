import type { MetricDefinition } from '../collectors/collector.js';
import type { Series } from '../sampling/series.js';

/** prom-client's default set would wake the process a hundred times a second, to watch the event loop. */
export const PROCESS_METRICS: Record<string, MetricDefinition & { read: () => number }> = {
  process_cpu_seconds_total: {
    type: 'counter',
    help: 'CPU time of the server process, without its sampling children.',
    read() {
      const { user, system } = process.cpuUsage();
      return (user + system) / 1e6;
    },
  },
  process_resident_memory_bytes: {
    help: 'Resident memory of the server process.',
    read: () => process.memoryUsage.rss(),
  },
  process_start_time_seconds: {
    help: 'When the server process started.',
    read: () => Math.round(performance.timeOrigin / 1000),
  },
};

export function processSeries(): Series[] {
  return Object.entries(PROCESS_METRICS).map(([name, { read }]) => ({ name, value: read(), labels: {} }));
}
