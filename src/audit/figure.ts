import type { Labels } from '../collectors/collector.js';
import type { MetricName } from '../collectors/index.js';
import type { UNITS } from '../system/units.js';
import type { Readings } from './readings.js';

export type NumberUnit = Exclude<keyof typeof UNITS, 'date' | 'factor'> | 'time';
export type Unit = NumberUnit | 'text';
export type Value = number | string;

/** One figure of the audit. JSON, text, Markdown, the status page and the comparison all derive from this. */
export interface Figure<Read extends Value = Value> {
  label: string;
  /** For a column, under its section's title. */
  heading: string;
  unit: Unit;
  collector: string;
  read: (readings: Readings) => Read | undefined;
  /** The series that it repeats, if it is just that. */
  series?: { name: MetricName; labels: Labels };
  /** It adds up over profiles. */
  hasTotal?: true;
  /** A finding of one of these alerts, with these labels where it has them, colours it. */
  alerts?: string[];
  alertLabels?: Labels;
  /** The keys of the two figures that bound it where it is unknown. */
  bounds?: readonly [string, string];
  /** It is in the JSON, and people see it only as such a bound. */
  isHidden?: true;
}

export type Source<Read extends Value> = Pick<Figure<Read>, 'read' | 'series'>;
type Extras = Pick<Figure, 'hasTotal' | 'alerts' | 'alertLabels' | 'bounds' | 'isHidden'>;

export function series(name: MetricName, labels: Labels = {}): Source<number> {
  return { series: { name, labels }, read: (readings) => readings.value(name, labels) };
}

export function labelOf(name: MetricName, label: string): Source<string> {
  return { read: (readings) => readings.label(name, label) };
}

export function share(part: Source<number>, whole: Source<number>): Source<number> {
  return {
    read(readings) {
      const over = part.read(readings);
      const under = whole.read(readings);
      return over !== undefined && under ? over / under : undefined;
    },
  };
}

/** Makes the figures of one collector. A name is a label, or a label and a shorter heading. */
export function figuresOf(collector: string) {
  return <Read extends Value>(
    name: string | [label: string, heading: string],
    unit: Read extends string ? 'text' : NumberUnit,
    source: Source<Read>,
    extras: Extras = {},
  ): Figure<Read> => {
    const [label, heading] = typeof name === 'string' ? [name, name] : name;
    return { label, heading, unit, collector, ...source, ...extras };
  };
}
