import type { NumberUnit } from '../audit/figure.js';
import type { Step } from '../checks/catalogue/language/trails.js';
import { formatDate } from '../system/format.js';
import { html, type Content, type Markup } from './markup.js';
import { formatValue } from './values.js';

/** Small line charts as SVG. The words stand outside the picture, so that they keep their size on a phone. */

export interface Line {
  label: string;
  unit: NumberUnit;
  /** Oldest first. */
  steps: Step[];
  from: number;
  to: number;
  /** Points that are further apart are not joined. */
  gapSeconds: number;
  threshold?: number;
}

const WIDTH = 1000;
const HEIGHT = 100;
/** A threshold that is further above the figures would flatten them, and is only named. */
const THRESHOLD_REACH = 4;

function describe({ label, unit, steps, to }: Line): string {
  const first = steps[0];
  const last = steps.at(-1);
  const values = steps.map(([, value]) => value);
  if (!first || !last) return `${label}: no samples.`;
  const [start, end, low, high] = [first[1], last[1], Math.min(...values), Math.max(...values)].map((value) =>
    formatValue(value, unit, to),
  );
  return `${label}: from ${start} on ${formatDate(first[0])} to ${end} on ${formatDate(last[0])}. Lowest ${low}, highest ${high}.`;
}

function picture(line: Line, low: number, high: number): Markup {
  const { steps, from, to, gapSeconds, threshold } = line;
  const x = (time: number): number => Math.round((WIDTH * (time - from)) / (to - from));
  const y = (value: number): string => (high > low ? (HEIGHT * (high - value)) / (high - low) : HEIGHT / 2).toFixed(1);
  // A step of no length has round ends, and so shows a lone point as a dot.
  const path = steps.map(([time, value], position) =>
    time - (steps[position - 1]?.[0] ?? -Infinity) > gapSeconds
      ? `M${x(time)} ${y(value)}h0`
      : `L${x(time)} ${y(value)}`,
  );
  return html`<svg
    class="line"
    role="img"
    aria-label="${describe(line)}"
    viewBox="0 0 ${WIDTH} ${HEIGHT}"
    preserveAspectRatio="none"
  >
    ${threshold !== undefined && threshold <= high && html`<path class="threshold" d="M0 ${y(threshold)}H${WIDTH}" />`}
    <path d="${path.join('')}" />
  </svg>`;
}

export function sparkline(line: Line): Content {
  const values = line.steps.map(([, value]) => value);
  return values.length > 1 && picture(line, Math.min(...values), Math.max(...values));
}

export function chart(line: Line): Content {
  const { label, unit, steps, from, to, threshold } = line;
  const values = steps.map(([, value]) => value);
  if (values.length === 0) return undefined;
  const isNear = threshold !== undefined && threshold <= THRESHOLD_REACH * Math.max(...values);
  const shown = isNear ? [...values, threshold] : values;
  const low = Math.min(...shown);
  const high = Math.max(...shown);
  const words = (value: number | undefined): string => formatValue(value, unit, to);
  return html`<figure>
    <figcaption>
      <b>${label}</b> ${words(values.at(-1))}
      ${threshold !== undefined && html`<small class="${isNear && 'dashed'}">threshold ${words(threshold)}</small>`}
    </figcaption>
    <div class="scale" aria-hidden="true">
      <span>${words(high)}</span>${high > low && html`<span>${words(low)}</span>`}
    </div>
    ${picture(line, low, high)}
    <div class="ends" aria-hidden="true"><span>${formatValue(from, 'time', to)}</span><span>now</span></div>
  </figure>`;
}
