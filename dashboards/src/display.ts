import * as dashboard from '@grafana/grafana-foundation-sdk/dashboard';
import type { Severity } from '../../src/checks/catalogue/language/check.js';

/** Red pages, orange warns, grey is unknown, and all else is plain. */
export const COLORS = {
  page: 'red',
  warning: 'orange',
  unknown: 'gray',
  info: 'transparent',
} as const satisfies Record<Severity | 'unknown', string>;
export const PLAIN = COLORS.info;

export type Unit = 'bytes' | 'short' | 'locale' | 'percent' | 'percentunit' | 's' | 'currencyUSD' | 'dateTimeFromNow';

/** How a figure is shown. */
export interface Display {
  unit?: Unit;
  decimals?: number;
  mappings?: dashboard.ValueMapping[];
  /** Whether the mappings' colours fill the cell or panel. */
  isColored?: boolean;
  /** What stands where there is no figure. */
  absent?: Result;
}

type Result = dashboard.ValueMappingResult;

export function words(byValue: Record<string | number, string | Result>): dashboard.ValueMapping {
  const results = Object.entries(byValue).map(([value, result]): [string, Result] => [
    value,
    typeof result === 'string' ? { text: result } : result,
  ]);
  return { type: dashboard.MappingType.ValueToText, options: Object.fromEntries(results) };
}

export function between(from: number, to: number | null, result: Result): dashboard.ValueMapping {
  return { type: dashboard.MappingType.RangeToText, options: { from, to, result } };
}

export function whenAbsent(result: Result): dashboard.ValueMapping {
  const options = { match: dashboard.SpecialValueMatch.NullAndNan, result };
  return { type: dashboard.MappingType.SpecialValue, options };
}

export const UNKNOWN: Result = { text: 'unknown', color: COLORS.unknown };

/** Words for the values 0, 1, 2 and so on. */
export const named = (...names: string[]): Display => ({ mappings: [words(Object.fromEntries(names.entries()))] });

export const YES_NO = named('no', 'yes');
export const BYTES: Display = { unit: 'bytes' };
export const COUNT: Display = { unit: 'locale', decimals: 0 };
export const SHARE: Display = { unit: 'percentunit', decimals: 1 };

/** A time, shown as "3 hours ago" or "in a day". Grafana wants milliseconds. */
export const moment = (timestamps: string): Display & { expr: string } => ({
  expr: `1000 * ${timestamps}`,
  unit: 'dateTimeFromNow',
});
