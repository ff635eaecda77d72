import { always } from '../../../collectors/always.js';
import type { MetricDefinition } from '../../../collectors/collector.js';
import { COLLECTORS } from '../../../collectors/index.js';

export const PREFIX = 'hermes_fleet_';

/** The collectors that look at `state.db`. A pause, or a store that is gone, leaves them nothing new to say. */
export const STORE_COLLECTORS = ['store', 'files', 'pages', 'integrity'];
/** These read the store too, and say nothing of its health. */
export const OTHER_READERS = ['usage', 'answers', 'days'];

export interface MetricFacts {
  /** Undefined for the series that are always published. */
  collector: string | undefined;
  /** With `root` and `profile`, where it can have them. */
  labels: string[];
  /** The possible values of each label that has a fixed set. */
  values: Record<string, readonly string[] | undefined>;
  onlyOnFault: boolean;
}

type Definitions = Partial<Record<'metrics' | 'rootMetrics' | 'hostMetrics', Record<string, MetricDefinition>>>;

function factsOf(owner: Definitions, collector?: string): [string, MetricFacts][] {
  const scopes = [
    [owner.metrics, ['root', 'profile']],
    [owner.rootMetrics, ['root']],
    [owner.hostMetrics, []],
  ] as const;
  return scopes.flatMap(([definitions = {}, scope]) =>
    Object.entries(definitions).map(([name, { labels = {}, onlyOnFault = false }]): [string, MetricFacts] => [
      name,
      {
        collector,
        onlyOnFault,
        labels: [...new Set([...scope, ...Object.keys(labels)])],
        values: Object.fromEntries(
          Object.entries(labels).map(([label, held]) => [label, typeof held === 'string' ? undefined : held]),
        ),
      },
    ]),
  );
}

const FACTS = new Map([...factsOf(always), ...COLLECTORS.flatMap((collector) => factsOf(collector, collector.name))]);

export function metricFacts(name: string): MetricFacts {
  const facts = FACTS.get(name);
  if (!facts) throw new Error(`no collector defines the metric ${name}`);
  return facts;
}
