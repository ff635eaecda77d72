import type { Labels } from '../../../collectors/collector.js';
import type { Unit } from '../../../system/units.js';
import type { Duration, Expression, Matchers, Shape, Threshold } from './expression.js';
import { thresholdUses } from './walk.js';
import { expressionsIn, type Words } from './words.js';

export const SEVERITIES = ['page', 'warning', 'info'] as const;
export type Severity = (typeof SEVERITIES)[number];

export function isSevereEnough({ severity }: { severity: Severity }, least: Severity): boolean {
  return SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(least);
}

interface Wording {
  /** One fixed sentence. */
  summary: string;
  /** What is wrong, with its figures. The profile, host and path are put before it. */
  says: Words;
  /** What the condition's value is. A finding's series has that value, and an alert quotes it. */
  measure?: [name: string, unit: Unit];
  next: Words;
}

/** One rule. The levels of a check must not hold for one subject at once. */
export interface Level extends Partial<Wording & Pick<Check, 'since' | 'unsureWhile'>> {
  severity: Severity;
  /** How long it must last before anyone is told. A report shows it at once. */
  hold: Duration;
  when: Expression;
  labels?: { level?: 'critical'; cause?: string; part?: string };
  /** A comment on the rule's severity, which a documented `sed` line looks for. */
  marker?: string;
}

/** While this check holds, these follow from it: Alertmanager holds them back, and a report folds them in. */
export interface Explanation {
  /** `every` is every other alert that can have the labels in `same`. */
  alerts: string[] | 'every';
  /** Labels that this alert must have. */
  when?: Matchers;
  /** Labels that the others must have. */
  labels?: Record<string, string | string[]>;
  /** Labels that must be equal on both. By default, all that they share. */
  same?: string[];
}

export interface Check extends Wording {
  alert: string;
  levels: Level[];
  /** Paragraphs of Markdown. The levels, the next step and the thresholds are added to them. */
  runbook: string[];
  explains?: Explanation[];
  /** The same from the other side: these alerts explain this one where it has these labels. */
  followsFrom?: { alerts: string[]; labels?: Explanation['labels'] }[];
  /** When it began, where Hermes's files say so. */
  since?: Expression;
  /** It also holds for a while after a boot or a wake, until the gateway is going again. */
  waitsForGateway?: true;
  /** While this holds, it is too soon to say that a finding has ended. */
  unsureWhile?: Expression;
  /** While it pages, or with `warning` at any level, the agent is not answering. */
  silences?: 'page' | 'warning';
  /** It is about a figure that we lack, and no fault of the fleet's. So it is a series, and in no report or page. */
  isAside?: true;
  /** It is about something that happened, and so passes with time. That mends nothing. */
  isEvent?: true;
  /** The size of the fault, where twice as much is news: by default, the condition's value. So is reaching `limit`. */
  worsens?: { by?: Expression; limit?: number; isFalling?: true };
  /** It outlives the mend of these alerts, and then waits its whole hold again. */
  waitsAnewAfter?: string[];
  /** How often the pager is reminded, where that is not the usual 4 hours. */
  repeat?: Duration;
}

/** A group of rules, and a section of the runbooks. */
export interface Area {
  name: string;
  title: string;
  /** Its rules are in `alerts/FILE.rules.yml`. */
  file: 'search' | 'storage' | 'agent' | 'exporter';
  checks: Check[];
}

export function wordingOf(check: Check, level: Level): Wording {
  const { summary = check.summary, says = check.says, measure = check.measure, next = check.next } = level;
  return { summary, says, measure, next };
}

/** Every expression of a check: its conditions, and those that its texts quote. */
export function expressionsOf(check: Check): Expression[] {
  return check.levels.flatMap((level) => {
    const { says, next } = wordingOf(check, level);
    return [
      level.when,
      level.since ?? check.since ?? [],
      check.worsens?.by ?? [],
      ...expressionsIn([says, next]),
    ].flat();
  });
}

export function thresholdsOf({ levels }: Check): Threshold[] {
  return [...new Set(levels.flatMap(({ when }) => thresholdUses(when)).map(({ threshold }) => threshold))];
}

/** The labels that its alerts take from their series, each with its value where that is always the same. */
export function shapeOf({ levels }: Check): Shape {
  const names = new Set(levels.flatMap(({ when }) => [...when.shape.keys()]));
  return new Map(
    [...names].map((name) => {
      const [first, ...others] = levels.map(({ when }) => when.shape.get(name));
      return [name, others.every((other) => other === first) ? first : undefined];
    }),
  );
}

/** The labels that the rule itself sets. */
export function ownLabels({ severity, labels }: Level): Record<string, string> {
  return { severity, ...labels };
}

/** A report of format 1 gives only the severity, and a check's levels can change from one release to the next. */
export function levelOf({ levels }: Check, { labels }: { labels: Labels }): Level | undefined {
  const agrees = (level: Level): boolean =>
    Object.entries(ownLabels(level)).every(([name, own]) => (labels[name] ?? own) === own);
  const alike = levels.filter(agrees);
  return (
    alike.find((level) => level.labels?.level === labels.level && level.labels?.cause === labels.cause) ??
    alike[0] ??
    levels[0]
  );
}
