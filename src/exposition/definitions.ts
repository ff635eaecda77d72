import { policyMetrics } from './policy-series.js';
import { always } from '../collectors/always.js';
import type { MetricDefinition } from '../collectors/collector.js';
import { COLLECTORS } from '../collectors/index.js';
import { notifyMetrics } from '../notify/notifier.js';

/** Every published metric by its name without the prefix, in the order of the output. */
export const DEFINITIONS = new Map<string, MetricDefinition>(
  [always, ...COLLECTORS, policyMetrics, notifyMetrics].flatMap(({ metrics, rootMetrics, hostMetrics }) =>
    Object.entries<MetricDefinition>({ ...metrics, ...rootMetrics, ...hostMetrics }).filter(
      ([, { unpublished }]) => !unpublished,
    ),
  ),
);
