import { AREAS } from '../../src/checks/catalogue/index.js';
import {
  ownLabels,
  thresholdsOf,
  wordingOf,
  type Area,
  type Check,
  type Level,
} from '../../src/checks/catalogue/language/check.js';
import { ONLY_IN_PROMETHEUS } from '../../src/checks/catalogue/language/operands.js';
import { PASSING_LABELS } from '../../src/exposition/finding-series.js';
import type { Unit } from '../../src/system/units.js';
import { formatThreshold } from '../../src/view/runbook.js';
import { OWN_RULES, RECORDING_GROUP, STANDING } from './exporter-rules.js';
import { printMatchers, selector } from './matchers.js';

const TITLES: Record<Area['file'], string> = {
  search: 'Is search working?',
  storage: 'Is the store sound, and is its WAL being checkpointed?',
  agent: 'Are the agents doing their work?',
  exporter:
    'Can the figures be trusted?\n# Only this file names the scrape job. Replace job="hermes-fleet" in it if yours has another name.',
};

const HEADER = `# Made by "npm run generate" from src/checks/catalogue. docs/runbooks.md explains each alert.
# The exporter judges, and a rule says how long to wait. Each needs the recording rules of exporter.rules.yml.
# To change a threshold or accept an alert, use the exporter's config file (docs/policy.md).`;

const WHOLE = '{{ $value | printf "%.0f" }}';
const FIGURES: Record<Unit, string> = {
  bytes: '{{ $value | humanize1024 }}B',
  seconds: '{{ $value | humanizeDuration }}',
  ratio: '{{ $value | humanizePercentage }}',
  percent: '{{ $value | printf "%.1f" }}%',
  count: WHOLE,
  tokens: WHOLE,
  usd: '${{ $value | printf "%.2f" }}',
  date: '{{ $value | humanizeTimestamp }}',
  factor: '{{ $value | printf "%.1f" }}x',
};

const indent = (text: string, spaces: number): string => text.replace(/^(?=.)/gm, ' '.repeat(spaces));
const quoted = (text: string): string => `'${text.replaceAll("'", "''")}'`;

/** The text of each rule file, by its name. */
export function ruleFiles(): Record<string, string> {
  const files = Object.entries(TITLES).map(([file, title]): [string, string] => {
    const groups = AREAS.filter((area) => area.file === file).map(
      ({ name, checks }) =>
        `- name: hermes-${name}\n  interval: 30s\n  rules:\n${indent(checks.flatMap(rulesOf).join('\n'), 4)}`,
    );
    const all = file === 'exporter' ? [RECORDING_GROUP, ...groups] : groups;
    return [`${file}.rules.yml`, `# ${title}\n${HEADER}\ngroups:\n${indent(all.join('\n\n'), 2)}\n`];
  });
  return Object.fromEntries(files);
}

function rulesOf(check: Check): string[] {
  const own = OWN_RULES[check.alert];
  const [first] = check.levels;
  const rules = check.levels
    .filter(({ when }) => when !== ONLY_IN_PROMETHEUS)
    .map((level) => findingRule(check, level));
  if (!own || !first) return rules;
  const description = `Hermes{{ with $labels.instance }} on {{ . }}{{ end }}: ${own.says}`;
  return [...rules, rule(check, first, { ...own, expr: `|\n${indent(own.expr, 4)}`, description, stripped: [] })];
}

function findingRule(check: Check, level: Level): string {
  const { summary, measure } = wordingOf(check, level);
  const own = ownLabels(level);
  const differing = [...new Set(check.levels.flatMap((one) => Object.keys(ownLabels(one))))].filter((name) =>
    check.levels.some((other) => ownLabels(other)[name] !== own[name]),
  );
  const matchers = { alert: check.alert, ...Object.fromEntries(differing.map((name) => [name, own[name] ?? ''])) };
  const thresholds = thresholdsOf({ ...check, levels: [level] });
  const comments = thresholds.map((one) => `${one.name}, ${formatThreshold(one, one.default)} by default: ${one.help}`);
  const figure = measure ? ` ${measure[0]}: ${FIGURES[measure[1]]}.` : '';
  return rule(check, level, {
    comment: comments.join('\n') || summary,
    expr: selector(STANDING, printMatchers(matchers)),
    stripped: Object.keys(PASSING_LABELS),
    description: `{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): ${summary}${figure} Next: {{ $labels.next }}`,
  });
}

interface Rule {
  comment: string;
  expr: string;
  stripped: string[];
  description: string;
}

function rule(check: Check, level: Level, { comment, expr, stripped, description }: Rule): string {
  const labels = [
    ...Object.entries(ownLabels(level)).map(([name, value]) => `${name}: ${value}`),
    ...stripped.map((name) => `${name}: ''`),
  ];
  return `${comment.replace(/^/gm, '# ')}
- alert: ${check.alert}
  expr: ${expr}
  for: ${level.hold}
  labels: { ${labels.join(', ')} }${level.marker ? ` # ${level.marker}` : ''}
  annotations:
    summary: ${quoted(wordingOf(check, level).summary)}
    description: ${quoted(description)}
    runbook_url: docs/runbooks.md#${check.alert.toLowerCase()}`;
}
