import type { NumberUnit } from '../audit/figure.js';
import { html, type Content, type Markup } from './markup.js';
import { formatValue } from './values.js';

/** Charts as SVG, which need no script. Places are in percent, so that the words keep their size on a phone. */

export interface Mark {
  at: number;
  value: number;
  /** For a bar: where it ends, and the most that it may be. */
  until?: number;
  most?: number;
  /** Its time and its value, for a pointer or a finger. */
  words: string;
}

export interface Plot {
  label: string;
  unit: NumberUnit;
  /** Oldest first. */
  marks: Mark[];
  from: number;
  to: number;
  /** The marks of a line that are further apart are not joined. Without this, they are bars. */
  gapSeconds?: number;
}

export interface Chart extends Plot {
  /** Today's figure, and what it is of. */
  current: string;
  currentOf?: string;
  dates: [at: number, words: string][];
  threshold?: number;
  /** `value` is where the line will be at the chart's end. */
  forecast?: { words: string; value?: number };
}

type Scale = (value: number) => number;

/** A threshold that is further above the figures would flatten them, and is only named. */
const THRESHOLD_REACH = 4;

const scale =
  (start: number, end: number): Scale =>
  (value) =>
    start === end ? 50 : Number(((100 * (value - start)) / (end - start)).toFixed(2));

function describe({ label, marks }: Plot): string {
  const highest = marks.reduce((a, b) => (b.value > a.value ? b : a));
  return `${label}. First, ${marks[0]?.words ?? ''}. Last, ${marks.at(-1)?.words ?? ''}. Highest, ${highest.words}.`;
}

/** A step of no length has round ends, and so shows a lone point as a dot. */
function line({ marks, gapSeconds = 0 }: Plot, x: Scale, y: Scale): Markup {
  const steps = marks.map(({ at, value }, position) =>
    at - (marks[position - 1]?.at ?? -Infinity) > gapSeconds ? `M${x(at)} ${y(value)}h0` : `L${x(at)} ${y(value)}`,
  );
  return html`<path class="trace" d="${steps.join('')}" />`;
}

function bars({ marks }: Plot, x: Scale, y: Scale): Markup {
  const path = (heightOf: (mark: Mark) => number): string =>
    marks
      .map((mark) => {
        const { at, until = at } = mark;
        const margin = (until - at) / 10;
        return heightOf(mark) > 0 ? `M${x(at + margin)} 100V${y(heightOf(mark))}H${x(until - margin)}V100z` : '';
      })
      .join('');
  return html`<path class="bars faint" d="${path(({ most = 0 }) => most)}" />
    <path class="bars" d="${path(({ value }) => value)}" />`;
}

export function sparkline(plot: Plot): Content {
  const values = plot.marks.map(({ value }) => value);
  const y = scale(Math.max(...values), Math.min(...values));
  return (
    values.length > 1 &&
    html`<svg class="spark" role="img" aria-label="${describe(plot)}" viewBox="0 0 100 100" preserveAspectRatio="none">
      ${line(plot, scale(plot.from, plot.to), y)}
    </svg>`
  );
}

/** A round figure whose half is round too. */
function roundUp(value: number, unit: NumberUnit): number {
  const least = { ratio: 1, percent: 100, usd: 0.02 }[unit as string] ?? 2;
  if (value <= least) return least;
  const size = unit === 'bytes' ? 1024 ** Math.floor(Math.log2(value) / 10) : 1;
  const power = size * 10 ** Math.floor(Math.log10(value / size));
  return power * ([1, 2, 4, 6, 8].find((factor) => factor * power >= value) ?? 10);
}

/** The nearest mark answers for each place. */
function readings({ marks, from, to }: Plot, x: Scale, y: Scale): Content {
  const middles = marks.map(({ at, until = at }) => (at + until) / 2);
  return marks.map(({ value, words }, position) => {
    const middle = middles[position] ?? 0;
    const start = x((middle + (middles[position - 1] ?? 2 * from - middle)) / 2);
    const end = x((middle + (middles[position + 1] ?? 2 * to - middle)) / 2);
    // prettier-ignore
    return html`<g class="reading"><rect x="${start}%" width="${(end - start).toFixed(2)}%" height="100%" /><circle cx="${x(middle)}%" cy="${y(value)}%" r="3.5" /><text y="-10">${words}</text></g>`;
  });
}

/** Its axis starts at 0, so that a small change looks small. */
export function chart(own: Chart): Content {
  const { label, unit, marks, from, to, threshold, forecast } = own;
  const last = marks.at(-1);
  if (!last) return undefined;
  const highest = Math.max(...marks.map(({ value, most = 0 }) => Math.max(value, most)), forecast?.value ?? 0);
  const isNear = threshold !== undefined && threshold <= THRESHOLD_REACH * highest;
  const top = roundUp(Math.max(highest, isNear ? threshold : 0), unit);
  const x = scale(from, to);
  const y = scale(top, 0);
  const words = (value: number): string => formatValue(value, unit, to).replace(/\.0+(?!\d)/, '');
  const level = (value: number): Markup =>
    html`<line x2="100%" y1="${y(value)}%" y2="${y(value)}%" /> <text x="-6" y="${y(value)}%">${words(value)}</text>`;
  const date = ([at, text]: Chart['dates'][number]): Markup =>
    html`<svg x="${x(at)}%" y="100%">
      <line y2="4" />
      <text y="17">${text}</text>
    </svg>`;
  return html`<figure>
    <figcaption>
      <b>${label}</b> <span class="current">${own.current}</span> <small>${own.currentOf}</small>
      ${threshold !== undefined && html`<small class="limit ${isNear && 'dashed'}">threshold ${words(threshold)}</small>`}
    </figcaption>
    <svg class="chart" role="img" aria-label="${describe(own)}">
      <g class="levels">${[0, top / 2, top].map(level)}</g>
      <g class="dates">${own.dates.map(date)}</g>
      <svg viewBox="0 0 100 100" preserveAspectRatio="none">
        ${(own.gapSeconds === undefined ? bars : line)(own, x, y)}
        ${isNear && html`<path class="threshold" d="M0 ${y(threshold)}H100" />`}
        ${forecast?.value !== undefined && html`<path class="trace forecast" d="M${x(last.at)} ${y(last.value)}L100 ${y(forecast.value)}" />`}
      </svg>
      ${readings(own, x, y)}
    </svg>
    ${forecast && html`<p class="note">${forecast.words}</p>`}
  </figure>`;
}
