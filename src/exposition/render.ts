import { AggregatorRegistry, Counter, Gauge, Registry } from 'prom-client';
import { PREFIX } from '../checks/catalogue/language/metrics.js';
import type { Labels, MetricDefinition } from '../collectors/collector.js';
import { allSeries, type Series } from '../sampling/series.js';
import type { Snapshot } from '../sampling/snapshot.js';
import { groupBy } from '../system/values.js';
import { DEFINITIONS } from './definitions.js';

export const CONTENT_TYPE = Registry.PROMETHEUS_CONTENT_TYPE;

export interface RenderOptions {
  /** A single sample has no counters, and as a textfile it must not clash with node_exporter's process series. */
  isServer: boolean;
  /** Series from outside the snapshot. */
  extra: Series[];
}

/**
 * The snapshot in Prometheus's text format. The metrics are made anew each time, so that a series which is gone is absent,
 * and one at a time, so that little is alive whenever memory is collected.
 */
export async function renderExposition(snapshot: Snapshot, { isServer, extra }: RenderOptions): Promise<Buffer> {
  const byName = groupBy(allSeries(snapshot).concat(extra), ({ name }) => name);
  const texts = isServer ? [Buffer.from(`${await processMetrics().metrics()}\n`)] : [];
  for (const [name, definition] of DEFINITIONS) {
    const series = byName.get(name);
    if (series && (isServer || definition.type === undefined))
      texts.push(Buffer.from(`${await registryOf(PREFIX + name, definition, series).metrics()}\n`));
  }
  return Buffer.concat(texts);
}

function registryOf(name: string, { help, type, labels: own = {} }: MetricDefinition, series: Series[]): Registry {
  if (type === 'histogram') return histogramOf(name, help, series);
  const registry = new Registry();
  const options = {
    name,
    help,
    labelNames: [...new Set(['root', 'profile', ...Object.keys(own)])],
    registers: [registry],
  };
  const metric = type === 'counter' ? new Counter(options) : new Gauge(options);
  // A new gauge is at 0, and its `inc` costs a third less than `set`, which sorts the labels of every series.
  for (const { labels, value } of series) metric.inc(distinct(labels), value);
  return registry;
}

/** A `Histogram` takes only single observations. Ours were counted in a child, as those of a cluster's workers are. */
function histogramOf(name: string, help: string, series: Series[]): Registry {
  const values = series.flatMap(({ labels: { le, ...owner }, labels, value }) => [
    { metricName: `${name}_${le ? 'bucket' : 'sum'}`, labels, value },
    ...(le === '+Inf' ? [{ metricName: `${name}_count`, labels: owner, value }] : []),
  ]);
  return AggregatorRegistry.aggregate([[{ name, help, type: 'histogram', aggregator: 'first', values }]]);
}

const LABEL_NAMES = ['root', 'profile', ...[...DEFINITIONS.values()].flatMap(({ labels = {} }) => Object.keys(labels))];
const BEFORE_LABEL_NAME = new RegExp(`,(?=(?:${LABEL_NAMES.join('|')}):)`, 'g');

/** prom-client tells series apart by the text `name:value,name:value`, so a comma that mimics that is spelled out. */
function distinct(labels: Labels): Labels {
  let own = labels;
  for (const name in labels) {
    const value = labels[name] ?? '';
    if (value.includes(',')) own = { ...own, [name]: value.replace(BEFORE_LABEL_NAME, '\\u002c') };
  }
  return own;
}

/** Of prom-client's default metrics these three matter, and some of the others fail promtool's lint. */
function processMetrics(): Registry {
  const registry = new Registry();
  const registers = [registry];
  const { user, system } = process.cpuUsage();
  const help = 'CPU time of the server process, without its sampling children.';
  new Counter({ name: 'process_cpu_seconds_total', help, registers }).inc((user + system) / 1e6);
  const gauge = (name: string, about: string): Gauge => new Gauge({ name, help: about, registers });
  gauge('process_resident_memory_bytes', 'Resident memory of the server process.').set(process.memoryUsage.rss());
  gauge('process_start_time_seconds', 'When the server process started.').set(
    Math.round(performance.timeOrigin / 1000),
  );
  return registry;
}
