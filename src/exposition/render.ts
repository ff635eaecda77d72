import { seriesSections, type Series } from '../sampling/series.js';
import type { Snapshot } from '../sampling/snapshot.js';
import { sameItems } from '../system/values.js';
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

/** Each group's lines by metric. Most groups and sections are the same from one scrape to the next. */
const rendered = new WeakMap<Series[], Map<string, string>>();
const lastSections = new Map<string, { groups: Series[][]; bytes: Buffer }>();
let lastRender: Promise<unknown> = Promise.resolve();

/** The snapshot in Prometheus's text format. */
export async function renderExposition(snapshot: Snapshot, options: RenderOptions): Promise<string> {
  return Buffer.concat(await renderSections(snapshot, options)).toString();
}

/** The same in pieces, each the same buffer as last time if it is unchanged. Calls take turns, as they share the families. */
export function renderSections(snapshot: Snapshot, { isServer, extra = [] }: RenderOptions): Promise<Buffer[]> {
  const render = async (): Promise<Buffer[]> => {
    const sections = seriesSections(snapshot).set('extra', [extra]);
    if (isServer) sections.get('fresh')?.push(processSeries());
    const pieces = [];
    for (const [name, groups] of sections) {
      const key = `${name} ${String(isServer)}`;
      let last = lastSections.get(key);
      if (!last || !sameItems(last.groups, groups))
        lastSections.set(key, (last = { groups, bytes: await renderSection(groups, isServer) }));
      pieces.push(last.bytes);
    }
    return pieces;
  };
  const pieces = lastRender.then(render);
  lastRender = pieces.catch(() => undefined);
  return pieces;
}

async function renderSection(groups: Series[][], withCounters: boolean): Promise<Buffer> {
  await renderGroups(groups.filter((group) => !rendered.has(group)));
  const lines = new Map<string, string>();
  for (const group of groups) {
    for (const [name, text] of rendered.get(group) ?? []) lines.set(name, (lines.get(name) ?? '') + text);
  }
  let text = '';
  for (const [name, { header }] of FAMILIES) {
    if (lines.has(name) && (withCounters || DEFINITIONS.get(name)?.type !== 'counter'))
      text += `${header}${lines.get(name) ?? ''}\n`;
  }
  return Buffer.from(text);
}

/** All together, since each call of prom-client costs as much as many series do. */
async function renderGroups(groups: Series[][]): Promise<void> {
  const byName = new Map<string, { series: Series[]; owners: Map<string, string>[] }>();
  for (const group of groups) {
    const owner = new Map<string, string>();
    rendered.set(group, owner);
    for (const one of group) {
      const metric = byName.get(one.name) ?? { series: [], owners: [] };
      byName.set(one.name, metric);
      metric.series.push(one);
      metric.owners.push(owner);
    }
  }
  for (const [name, { series, owners }] of byName) {
    const lines = (await FAMILIES.get(name)?.render(series)) ?? [];
    owners.forEach((owner, position) => owner.set(name, (owner.get(name) ?? '') + (lines[position] ?? '')));
  }
}
