import { PREFIX } from '../checks/metrics.js';
import type { MetricDefinition } from '../collectors/collector.js';
import { seriesGroups, type Series } from '../sampling/series.js';
import type { Snapshot } from '../sampling/snapshot.js';
import { DEFINITIONS } from './definitions.js';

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

export const CONTENT_TYPE = 'text/plain; version=0.0.4; charset=utf-8';

export interface RenderOptions {
  /** A single sample has no counters, and as a textfile it must not clash with node_exporter's process series. */
  isServer: boolean;
  /** Groups of series from outside the snapshot. */
  extra?: Series[][];
}

/** Each group's lines by metric. Most groups are the same from one scrape to the next. */
const rendered = new WeakMap<Series[], Map<string, string>>();

/** The snapshot in Prometheus's text format. */
export function renderExposition(snapshot: Snapshot, { isServer, extra = [] }: RenderOptions): string {
  const lines = new Map<string, string>();
  for (const group of [...seriesGroups(snapshot), ...extra]) {
    for (const [name, text] of linesOf(group)) lines.set(name, (lines.get(name) ?? '') + text);
  }
  let text = '';
  for (const [name, metric] of isServer ? Object.entries(PROCESS_METRICS) : [])
    text += `${header(name, metric)}${name} ${metric.read()}\n\n`;
  for (const [name, metric] of DEFINITIONS) {
    const own = lines.get(name);
    if (own && (isServer || metric.type !== 'counter')) text += `${header(PREFIX + name, metric)}${own}\n`;
  }
  return text;
}

function header(name: string, { help, type }: MetricDefinition): string {
  return `# HELP ${name} ${help}\n# TYPE ${name} ${type ?? 'gauge'}\n`;
}

function linesOf(group: Series[]): Map<string, string> {
  let lines = rendered.get(group);
  if (lines) return lines;
  rendered.set(group, (lines = new Map<string, string>()));
  for (const { name, labels, value } of group) {
    const pairs = Object.entries(labels).map(([label, text]) => `${label}="${escapeLabel(text)}"`);
    lines.set(
      name,
      `${lines.get(name) ?? ''}${PREFIX}${name}${pairs.length > 0 ? `{${pairs.join()}}` : ''} ${value}\n`,
    );
  }
  return lines;
}

function escapeLabel(text: string): string {
  return text.replace(/[\\"\n]/g, (character) => (character === '\n' ? '\\n' : `\\${character}`));
}
