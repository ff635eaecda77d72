/** Everything that a file of the catalogue needs. */
export type { Area, Check, Level } from './check.js';
export { threshold, type Expression, type Matchers } from './expression.js';
export { age, current, earlier, growthPerDay, metric, overTime, peak, raw, RETIRED, sinceNow } from './operands.js';
export {
  action,
  advice,
  command,
  detail,
  figure,
  label,
  labelOf,
  template,
  text,
  value,
  when,
  type Words,
} from './words.js';
export { HERMES, HOME, ROOT, STORE } from './words.js';
