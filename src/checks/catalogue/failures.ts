import { detail, label, metric, type Expression, type Matchers, type Words } from './language/define.js';
import { OTHER_READERS } from './language/metrics.js';

/** The failures that page. Any other is a warning. */
export const STORE_UNREADABLE = {
  collector: ['store', 'discovery'],
  reason: ['corrupt', 'not_sqlite', 'empty', 'permission'],
};
/** These read pages that `store` never does. */
export const MET_DAMAGE = { collector: ['pages', ...OTHER_READERS], reason: 'corrupt' };

/** A mount that is stale or hung gives an error or no answer, where one that is gone gives no folder. */
export const HOME_MISSING = { collector: 'discovery', profile: '', reason: ['missing', 'io', 'timeout'] };

export const failing = (matchers: Matchers): Expression => metric('collector_error', matchers);

/** The failure's message, which names the file. */
export const CAUSE: Words = detail(
  ({ labels, results }) =>
    results.find(
      ({ collector, profile, fault }) => fault && collector === labels.collector && profile === labels.profile,
    )?.fault?.message,
  label('reason'),
);
