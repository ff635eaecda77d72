import { Registry, type Metric } from 'prom-client';
import { always } from '../collectors/always.js';
import type { Labels, MetricDefinition, Sample } from '../collectors/collector.js';
import { COLLECTORS } from '../collectors/index.js';
import type { Result, Snapshot } from '../sampling/snapshot.js';

export const PREFIX = 'hermes_fleet_';
export const CONTENT_TYPE = Registry.PROMETHEUS_CONTENT_TYPE;

export const DEFINITIONS = new Map<string, MetricDefinition>(
  [always, ...COLLECTORS].flatMap(({ metrics, hostMetrics }) => Object.entries({ ...metrics, ...hostMetrics })),
);

/** prom-client formats `sharedLabels` once for each object, so a series that is kept costs little to render again. */
interface Series {
  value: number;
  sharedLabels: Labels;
}

interface Family {
  name: string;
  help: string;
  type: 'gauge' | 'counter';
  values: Series[];
}

/** `withProcess` is for a server. A textfile must not clash with node_exporter's own process series. */
export async function renderExposition(snapshot: Snapshot, { withProcess }: { withProcess: boolean }): Promise<string> {
  const families = [...(withProcess ? processFamilies() : []), ...fleetFamilies(snapshot)];
  return (await Promise.all(families.map(renderFamily))).join('\n');
}

/** Most families are the same from one scrape to the next. */
const rendered = new Map<string, { values: Series[]; text: Promise<string> }>();

function renderFamily(family: Family): Promise<string> {
  const { name, values } = family;
  const last = rendered.get(name);
  const isSame = ({ value, sharedLabels }: Series, position: number): boolean =>
    last?.values[position]?.value === value && last.values[position].sharedLabels === sharedLabels;
  if (last?.values.length === values.length && values.every(isSame)) return last.text;

  const registry = new Registry();
  // Not a Gauge: that keys its series by joining their labels, which can merge two of them, and reports 0 when unset.
  registry.registerMetric({ name, get: () => family } as unknown as Metric);
  const text = registry.metrics();
  rendered.set(name, { values, text });
  return text;
}

function fleetFamilies({ build, discovery, intervals, results }: Snapshot): Family[] {
  const series = new Map<string, Series[]>([...DEFINITIONS.keys()].map((name) => [name, []]));
  const add = (name: string, value: number, sharedLabels: Labels): void =>
    void series.get(name)?.push({ value, sharedLabels });

  add('exporter_build_info', 1, build);
  for (const [collector, seconds] of intervals) add('collector_interval_seconds', seconds, { collector });
  if (discovery) {
    add('paused', Number(discovery.paused), {});
    for (const { name } of discovery.profiles) add('profile_info', 1, { profile: name });
    for (const [reason, count] of Object.entries(discovery.ignored)) add('ignored_directories', count, { reason });
  }
  for (const result of results) {
    const { fault, seconds, succeededAt } = result;
    const { job, own } = labelResult(result);
    add('collector_success', fault ? 0 : 1, job);
    add('collector_duration_seconds', Math.round(seconds * 1e6) / 1e6, job);
    if (fault) add('collector_error', 1, { ...job, reason: fault.reason });
    if (succeededAt !== undefined) add('collector_last_success_timestamp_seconds', succeededAt, job);
    for (const [name, one] of own) series.get(name)?.push(one);
  }

  return [...DEFINITIONS].flatMap(([name, { help }]) => {
    const values = series.get(name);
    return values?.length ? { name: PREFIX + name, help, type: 'gauge', values } : [];
  });
}

interface Labelled {
  job: Labels;
  own: [name: string, series: Series][];
}

/** A job hands over the same array for as long as its figures stay the same. */
const labelled = new WeakMap<Sample[], Labelled>();

function labelResult({ collector, profile, samples }: Result): Labelled {
  let known = labelled.get(samples);
  if (!known) {
    const owner: Labels = profile === undefined ? {} : { profile };
    known = {
      job: { ...owner, collector },
      own: samples.map(({ name, value, labels }) => [
        name,
        { value, sharedLabels: labels ? { ...owner, ...labels } : owner },
      ]),
    };
    labelled.set(samples, known);
  }
  return known;
}

/** prom-client's default set would wake the process a hundred times a second, to watch the event loop. */
function processFamilies(): Family[] {
  const { user, system } = process.cpuUsage();
  const family = (name: string, type: Family['type'], help: string, value: number): Family => ({
    name,
    help,
    type,
    values: [{ value, sharedLabels: {} }],
  });
  return [
    family(
      'process_cpu_seconds_total',
      'counter',
      'CPU time of the server process, without its sampling children.',
      (user + system) / 1e6,
    ),
    family(
      'process_resident_memory_bytes',
      'gauge',
      'Resident memory of the server process.',
      process.memoryUsage.rss(),
    ),
    family(
      'process_start_time_seconds',
      'gauge',
      'When the server process started.',
      Math.round(performance.timeOrigin / 1000),
    ),
  ];
}
