import { seriesGroups, type Series } from '../sampling/series.js';
import type { Snapshot } from '../sampling/snapshot.js';
import { DEFINITIONS, PREFIX } from './definitions.js';
import { Family } from './family.js';
import { PROCESS_METRICS, processSeries } from './process.js';

export interface RenderOptions {
  /** A single sample has no counters, and as a textfile it must not clash with node_exporter's process series. */
  isServer: boolean;
  /** Series from outside the snapshot. */
  extra?: Series[];
}

const FAMILIES = new Map([
  ...Object.entries(PROCESS_METRICS).map(([name, metric]) => [name, new Family(name, metric)] as const),
  ...[...DEFINITIONS].map(([name, metric]) => [name, new Family(PREFIX + name, metric)] as const),
]);

/** Each group's lines by metric. Most groups are the same from one scrape to the next. */
const rendered = new WeakMap<Series[], [name: string, lines: string][]>();
let lastRender: Promise<unknown> = Promise.resolve();

/** The snapshot in Prometheus's text format. Calls take turns, since they share the families. */
export function renderExposition(snapshot: Snapshot, options: RenderOptions): Promise<string> {
  const text = lastRender.then(() => render(snapshot, options));
  lastRender = text.catch(() => undefined);
  return text;
}

async function render(snapshot: Snapshot, { isServer, extra = [] }: RenderOptions): Promise<string> {
  const lines = new Map<string, string>();
  for (const group of [...seriesGroups(snapshot), extra, isServer ? processSeries() : []]) {
    for (const [name, text] of rendered.get(group) ?? (await renderGroup(group)))
      lines.set(name, (lines.get(name) ?? '') + text);
  }
  const families = [...FAMILIES].filter(
    ([name]) => lines.has(name) && (isServer || DEFINITIONS.get(name)?.type !== 'counter'),
  );
  return families.map(([name, { header }]) => header + (lines.get(name) ?? '')).join('\n');
}

async function renderGroup(group: Series[]): Promise<[string, string][]> {
  const byName = new Map<string, Series[]>();
  for (const one of group) byName.get(one.name)?.push(one) ?? byName.set(one.name, [one]);
  const lines: [string, string][] = [];
  for (const [name, series] of byName) lines.push([name, (await FAMILIES.get(name)?.render(series)) ?? '']);
  rendered.set(group, lines);
  return lines;
}
