import type { MetricDefinition } from '../collectors/collector.js';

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
