import { areaMetrics } from './area-series.js';
import { findingMetrics } from './finding-series.js';
import { policyMetrics } from './policy-series.js';
import { always } from '../collectors/always.js';
import type { MetricDefinition } from '../collectors/collector.js';
import { COLLECTORS } from '../collectors/index.js';
import { notifyMetrics } from '../notify/notifier.js';

/** Every published metric by its name without the prefix, in the order of the output. The time of the findings follows them, so that an agent sends it last. */
export const DEFINITIONS = new Map<string, MetricDefinition>(
  [always, ...COLLECTORS, policyMetrics, notifyMetrics, areaMetrics, findingMetrics].flatMap(
    ({ metrics, rootMetrics, hostMetrics }) =>
      Object.entries<MetricDefinition>({ ...metrics, ...rootMetrics, ...hostMetrics }).filter(
        ([, { unpublished }]) => !unpublished,
      ),
  ),
);
