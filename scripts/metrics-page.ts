import { PREFIX } from '../src/checks/catalogue/language/metrics.js';
import { areaMetrics } from '../src/exposition/area-series.js';
import { findingMetrics } from '../src/exposition/finding-series.js';
import { policyMetrics } from '../src/exposition/policy-series.js';
import { always } from '../src/collectors/always.js';
import type { Collector, MetricDefinition } from '../src/collectors/collector.js';
import { COLLECTORS } from '../src/collectors/index.js';
import { notifyMetrics } from '../src/notify/notifier.js';
import { REASONS } from '../src/system/failure.js';
import { formatAge } from '../src/system/format.js';

const code = (text: string): string => `\`${text}\``;

/** `lastHeld` has what each label was last said to hold, further up the page. */
function metricsTable(
  { metrics, rootMetrics = {}, hostMetrics = {} }: Pick<Collector, 'metrics' | 'rootMetrics' | 'hostMetrics'>,
  lastHeld = new Map<string, string>(),
): string {
  const row =
    (scope: string) =>
    ([name, { help, labels = {} }]: [string, MetricDefinition]): string => {
      const values = Object.entries(labels).map(([label, held]) => {
        const text = typeof held === 'string' ? held : held.map(code).join(', ');
        const isKnown = !text || lastHeld.get(label) === text;
        lastHeld.set(label, text);
        return isKnown ? code(label) : `${code(label)}: ${text}`;
      });
      return `| ${code(PREFIX + name)}${scope} | ${help} | ${values.join('<br>')} |`.replace(/ {2}\|$/, '|');
    };
  const rows = [
    ...Object.entries(metrics).map(row('')),
    ...Object.entries(rootMetrics).map(row(' *root*')),
    ...Object.entries(hostMetrics).map(row(' *host*')),
  ];
  return rows.length === 0
    ? 'It has no metrics of its own.'
    : ['| Metric | Meaning | Labels |', '|---|---|---|', ...rows].join('\n');
}

function section(collector: Collector, lastHeld: Map<string, string>): string {
  const { name, summary, enabledByDefault, intervalSeconds } = collector;
  const state = enabledByDefault ? '' : ' It is off by default.';
  const pace = intervalSeconds === 0 ? '' : ` It runs every ${formatAge(intervalSeconds)}.`;
  return `## ${code(name)}\n\n${summary}${state}${pace}\n\n${metricsTable(collector, lastHeld)}`;
}

export function metricsPage(): string {
  const lastHeld = new Map<string, string>();
  return `# Metrics

<!-- Made by "npm run generate" from src/collectors. Edit those. -->

Only a \`_total\` or a histogram counts up, since pruning lowers every stored count, and \`once\` has neither. Each metric has a \`profile\` label unless it is marked
*root* or *host*; the root's own profile is \`default\`. With several roots, all but those of the *host* have a \`root\` label too.
A label with no description is as last described above. In a label's value, a control character is spelled out as \`\\uXXXX\`, and so
is a comma that comes just before a label's name and a colon.

**Unknown is absent, never 0.** So is what an older Hermes does not write, and a ratio with nothing
to divide by. [collectors.md](collectors.md) says how the figures are arrived at, and gives the limits. A collector is on, and runs
with every sample, unless its section says otherwise. One with an interval runs in the background.

A server also publishes \`process_cpu_seconds_total\`, \`process_resident_memory_bytes\` and \`process_start_time_seconds\`.

## Always

The \`collector_*\` series of a host's collector have no \`profile\`.

${metricsTable(always)}

| Reason | Meaning |
|---|---|
${Object.entries(REASONS)
  .map(([reason, meaning]) => `| ${code(reason)} | ${meaning} |`)
  .join('\n')}

## Findings

What the exporter has made of all the rest. [The rules](alerting.md#how-the-rules-behave) and the dashboards go by these. A finding
about a root or a disk has no \`profile\`.

${metricsTable({ ...findingMetrics, metrics: { ...findingMetrics.metrics, ...areaMetrics.metrics } })}

## The policy

The dashboards' limit lines, and any rules of your own, read the [policy](policy.md) from these. With no policy there are none.

${metricsTable(policyMetrics)}

## The notifier

A server that [tells](notify.md) publishes this.

${metricsTable(notifyMetrics)}

${COLLECTORS.map((collector) => section(collector, lastHeld)).join('\n\n')}
`;
}
