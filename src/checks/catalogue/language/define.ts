/** Everything that a file of the catalogue needs. */
export type { Area, Check, Level } from './check.js';
export { threshold, type Expression, type Matchers, type Threshold } from './expression.js';
export { age, busiest, changes, current, earlier, gain, gainPerDay, lowest, metric } from './operands.js';
export { chosen, ONLY_IN_PROMETHEUS, peak, raised, RETIRED, sinceNow } from './operands.js';
export { action, advice, command, detail, figure, label, labelOf, text, value, when, type Words } from './words.js';
export { CONFIG_FLAG, HERMES, HOME, REPORT, ROOT, STORE } from './words.js';
