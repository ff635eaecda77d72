import { PREFIX } from '../checks/metrics.js';
import type { Labels, MetricDefinition } from '../collectors/collector.js';
import { seriesGroups, type Series } from '../sampling/series.js';
import type { Snapshot } from '../sampling/snapshot.js';
import { groupBy } from '../system/values.js';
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

/** A metric's lines, by the position of the group that gave them. */
interface Family {
  metric: MetricDefinition;
  lines: Map<number, string>;
  bytes?: Buffer;
}

/** Most groups are the same from one scrape to the next, so only the metrics of the others are written again. */
const families = new Map(
  [...DEFINITIONS].map(([name, metric]): [string, Family] => [name, { metric, lines: new Map() }]),
);
let lastGroups: Series[][] = [];
const renderedLabels = new WeakMap<Labels, string>();

/** The snapshot in Prometheus's text format. */
export function renderExposition(snapshot: Snapshot, { isServer, extra = [] }: RenderOptions): Buffer {
  const groups = [...seriesGroups(snapshot), ...extra];
  for (let position = 0; position < Math.max(groups.length, lastGroups.length); position++)
    if (groups[position] !== lastGroups[position]) replaceGroup(position, lastGroups[position], groups[position]);
  lastGroups = groups;

  const parts: Buffer[] = Object.entries(isServer ? PROCESS_METRICS : {}).map(([name, metric]) =>
    Buffer.from(`${header(name, metric)}${name} ${metric.read()}\n\n`),
  );
  families.forEach((family, name) => {
    const { metric, lines } = family;
    if (lines.size === 0 || (!isServer && metric.type === 'counter')) return;
    parts.push((family.bytes ??= Buffer.from(`${header(PREFIX + name, metric)}${inOrder(family)}\n`)));
  });
  return Buffer.concat(parts);
}

function replaceGroup(position: number, old: Series[] = [], group: Series[] = []): void {
  const byName = groupBy(group, ({ name }) => name);
  for (const { name } of old) if (!byName.has(name)) byName.set(name, []);
  byName.forEach((series, name) => {
    const family = families.get(name);
    const text = series.map(({ labels, value }) => `${PREFIX}${name}${labelText(labels)} ${value}\n`).join('');
    if (!family || family.lines.get(position) === text) return;
    if (text) family.lines.set(position, text);
    else family.lines.delete(position);
    family.bytes = undefined;
  });
}

function inOrder({ lines }: Family): string {
  return [...lines.keys()]
    .sort((a, b) => a - b)
    .map((position) => lines.get(position))
    .join('');
}

function header(name: string, { help, type }: MetricDefinition): string {
  return `# HELP ${name} ${help}\n# TYPE ${name} ${type ?? 'gauge'}\n`;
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
