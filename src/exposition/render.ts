import { PREFIX } from '../checks/metrics.js';
import type { Labels, MetricDefinition } from '../collectors/collector.js';
import { seriesGroups, type Series } from '../sampling/series.js';
import type { Snapshot } from '../sampling/snapshot.js';
import { DEFINITIONS } from './definitions.js';

const PROCESS_METRICS: Record<string, MetricDefinition & { read: () => number }> = {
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

/** Most groups, and most labels of the rest, are the same from one scrape to the next. */
const rendered = new WeakMap<Series[], [name: string, text: string][]>();
const renderedLabels = new WeakMap<Labels, string>();

/** The snapshot in Prometheus's text format. */
export function renderExposition(snapshot: Snapshot, { isServer, extra = [] }: RenderOptions): string {
  // Joined at once: text that is added to piece by piece takes several times as long to encode.
  const lines = new Map([...DEFINITIONS.keys()].map((name) => [name, [] as string[]]));
  for (const group of [...seriesGroups(snapshot), ...extra]) {
    for (const [name, text] of linesOf(group)) lines.get(name)?.push(text);
  }
  const parts = Object.entries(isServer ? PROCESS_METRICS : {}).map(
    ([name, metric]) => `${header(name, metric)}${name} ${metric.read()}\n\n`,
  );
  for (const [name, metric] of DEFINITIONS) {
    const own = lines.get(name) ?? [];
    if (own.length > 0 && (isServer || metric.type !== 'counter'))
      parts.push(header(PREFIX + name, metric), own.join(''), '\n');
  }
  return parts.join('');
}

function header(name: string, { help, type }: MetricDefinition): string {
  return `# HELP ${name} ${help}\n# TYPE ${name} ${type ?? 'gauge'}\n`;
}

function linesOf(group: Series[]): [name: string, text: string][] {
  const lines =
    rendered.get(group) ??
    group.map(({ name, labels, value }): [string, string] => [
      name,
      [PREFIX, name, labelText(labels), ' ', value, '\n'].join(''),
    ]);
  rendered.set(group, lines);
  return lines;
}

function labelText(labels: Labels): string {
  const known = renderedLabels.get(labels);
  if (known !== undefined) return known;
  const pairs = Object.entries(labels).map(([label, text]) => `${label}="${escapeLabel(text)}"`);
  const text = pairs.length > 0 ? `{${pairs.join()}}` : '';
  renderedLabels.set(labels, text);
  return text;
}

function escapeLabel(text: string): string {
  return text.replace(/[\\"\n]/g, (character) => (character === '\n' ? '\\n' : `\\${character}`));
}
