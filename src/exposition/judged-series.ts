import type { Judgement } from '../checks/judge/finding.js';
import type { Policy } from '../checks/policy/policy.js';
import type { Series } from '../sampling/series.js';
import type { Snapshot } from '../sampling/snapshot.js';
import { areaSeries } from './area-series.js';
import { findingSeries } from './finding-series.js';
import { policySeries } from './policy-series.js';

/** Every series that comes of a judgement. */
export function judgedSeries(snapshot: Snapshot, policy: Policy, judgement: Judgement, hasHistory: boolean): Series[] {
  return [
    ...policySeries(snapshot, policy, judgement.accepted),
    ...areaSeries(snapshot, policy, judgement.unseen),
    ...findingSeries(snapshot, judgement, hasHistory),
  ];
}
