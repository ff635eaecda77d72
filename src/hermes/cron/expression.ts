import { createRequire } from 'node:module';
import type * as Croner from 'croner';
import QuickLRU from 'quick-lru';
import { MINUTE } from '../../system/time.js';

/** Cron expressions as croniter, Hermes's library, reads them. Times here are wall-clock readings taken as UTC. */

const MAX_EXPRESSION_LENGTH = 1000;
const ALIAS = /^@(?:yearly|annually|monthly|weekly|daily|midnight|hourly)$/i;
/** croniter's `L5` (the last Friday), and its hashed and random values. */
const FOREIGN_VALUE = /\b(?:l\d|[hr]\b)/i;

let library: typeof Croner | undefined;
/** A parsed pattern takes 80 kB, so only the latest is kept, and the results are cached. */
let latest: { expression: string; pattern: Croner.Cron | undefined } | undefined;
const slots = new QuickLRU<string, number | undefined>({ maxSize: 4096 });

/** The first slot after that time. Undefined where there is none, or where croner cannot read the expression. */
export function slotAfter(expression: string, wallTime: number): number | undefined {
  const minute = wallTime - (wallTime % MINUTE);
  const key = `${minute} ${expression}`;
  if (!slots.has(key)) {
    if (latest?.expression !== expression) latest = { expression, pattern: parse(expression) };
    const slot = latest.pattern?.nextRun(new Date(1000 * minute));
    slots.set(key, slot ? slot.getTime() / 1000 : undefined);
  }
  return slots.get(key);
}

/** True only where croniter is sure to refuse the expression, or to find no date for it. */
export function neverMatches(expression: string): boolean {
  const fields = expression.trim().split(/\s+/);
  if (ALIAS.test(expression.trim()) || expression.length > MAX_EXPRESSION_LENGTH) return false;
  if (fields.length < 5 || fields.length > 7) return true;
  const common = fields.slice(0, 5).join(' ');
  if (FOREIGN_VALUE.test(common) || slotAfter(common, 0) !== undefined) return false;
  // Only croniter takes a range that wraps around, or a step longer than its field. So try the bare values.
  return slotAfter(common.replace(/\/0*[1-9]\d*/g, '').replace(/(?<=\w)-(?=\w)/g, ','), 0) === undefined;
}

function parse(expression: string): Croner.Cron | undefined {
  const fields = expression.trim().split(/\s+/);
  // The two libraries put a sixth field, for seconds, at opposite ends. croner takes text with a colon for a date.
  if (fields.length > 5 || expression.includes(':') || expression.length > MAX_EXPRESSION_LENGTH) return undefined;
  library ??= createRequire(import.meta.url)('croner') as typeof Croner;
  try {
    return new library.Cron(fields.join(' '), { utcOffset: 0, sloppyRanges: true });
  } catch {
    return undefined;
  }
}
