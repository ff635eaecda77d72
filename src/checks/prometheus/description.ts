import { wordingOf, type Area, type Check, type Level } from '../check.js';
import { Expression, type Matchers } from '../expression.js';
import { metric } from '../operands.js';
import { promql, SUBJECT, thresholdRecord } from '../promql.js';
import { UNITS } from '../units.js';
import { render, SHELL_SPECIAL, type Part } from '../words.js';
import { HELD_VALUE } from './holding.js';

/** A check's words as the template of an alert's description. sentences.ts does the same for a finding. */

const ITS = '{{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}';
const FOLDER = '{{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}';
/** An exporter of the first release does not say where its root is. */
const ROOT = '{{ $root := "~/.hermes" -}}';
const ESCAPE = ` | reReplaceAll \`${SHELL_SPECIAL}\` \`\\$0\``;
const HERMES = [
  '{{- $hermes := or (and $labels.profile (print "hermes -p " $labels.profile)) "hermes" }}',
  '{{- if $labels.root }}{{ $hermes = print "HERMES_HOME=" $root " " $hermes }}{{ end }}',
];
const PLACES = { hermes: '{{ $hermes }}', root: '{{ $root }}', home: '{{ $root }}{{ $folder }}' };

/** The lines of the template, to be joined by spaces. `unseen` is there for a page that is held. */
export function describe(area: Area, check: Check, level: Level, unseen: Expression | undefined): string[] {
  const { shape } = level.when;
  const { summary, says, next } = wordingOf(check, level);

  function query(expression: Expression): string {
    const values: string[] = [];
    const slot = (value: string, verb: string): string =>
      `%[${values.includes(value) ? values.indexOf(value) + 1 : values.push(value)}]${verb}`;
    const each = (label: string): string => `${label}=${slot(`$labels.${label}`, 'q')}`;
    const matchers = (labels: string[]): string =>
      (SUBJECT.every((label) => labels.includes(label))
        ? [slot('$its', 's'), ...labels.filter((label) => !SUBJECT.includes(label)).map(each)]
        : ['instance', ...labels].map(each)
      ).join(', ');
    const labels = [...expression.shape.keys()].filter((label) => shape.has(label));
    const printed = promql(expression, { area: area.name, narrow: { labels, matchers } });
    const oneLine = printed.replace(/(?<=\()\n\s*|\n\s*(?=\))/g, '').replace(/\n\s*/g, ' ');
    // Positions are needed only where a value is used twice.
    const isPlain = oneLine.match(/%\[\d+\]/g)?.length === values.length;
    return `printf \`${isPlain ? oneLine.replace(/%\[\d+\]/g, '%') : oneLine}\` ${values.join(' ')} | query`;
  }

  function renderPart(part: Part, inCommand: boolean): string {
    const show = (value: string): string => `{{ ${value}${inCommand ? ESCAPE : ''} }}`;
    switch (part.kind) {
      case 'value':
        return UNITS[part.unit].template('$value');
      case 'threshold': {
        const node = { kind: 'record', name: thresholdRecord(part, area.name), comment: '', of: level.when } as const;
        const subject = new Map(SUBJECT.map((label) => [label, undefined]));
        return renderPart({ kind: 'figure', of: new Expression(node, subject), unit: part.unit }, inCommand);
      }
      case 'figure':
        return `{{ with ${query(part.of)} }}${UNITS[part.unit].template('first . | value')}{{ else }}?{{ end }}`;
      case 'label':
        return part.of
          ? `{{ with ${query(part.of)} }}${show(`first . | label "${part.name}"`)}{{ end }}`
          : show(`$labels.${part.name}`);
      case 'place':
        return PLACES[part.name];
      case 'choice': {
        const cases = part.cases.map(
          ({ when, then }) =>
            `if ${when instanceof Expression ? query(when) : hasLabels(when)} }}${render(then, renderPart, inCommand)}`,
        );
        const otherwise = render(part.otherwise, renderPart, inCommand);
        const orElse = part.cases[0]?.where ? '\n{{- else ' : '{{ else ';
        return `{{ ${cases.join(orElse)}${otherwise && `${orElse}}}${otherwise}`}{{ end }}`;
      }
      case 'detail':
        return render(part.otherwise, renderPart, inCommand);
      case 'template':
        return part.template;
      case 'command':
        return render(part, renderPart);
    }
  }

  const figures = render(says, renderPart);
  const body = [
    unseen ? `{{ if eq $value ${HELD_VALUE}.0 }}${summary}{{ else }}${figures}{{ end }}` : figures,
    ...(unseen
      ? [`{{- if ${query(unseen)} }} These figures are old: the exporter is paused, or cannot read them now.{{ end }}`]
      : []),
    `Next: ${render(next, renderPart)}`,
  ];

  const needsRoot = /\$root|\$hermes/.test(body.join());
  const isStore = ['search', 'storage'].includes(area.file);
  const path = `:{{ $info.path }}${shape.has('profile') ? `{{ $folder }}${isStore ? '/state.db' : ''}` : ''}`;
  const place = [
    `{{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}`,
    `{{- with ${query(metric('root_info'))} }}`,
    ...(needsRoot ? [`{{- $root = first . | label "path"${ESCAPE} }}`] : []),
    `{{- $info := (first .).Labels }} ({{ $info.hostname }}${shape.has('root') ? path : ''}){{ end }}:`,
    ...(body.join().includes('$hermes') ? HERMES : []),
  ];
  const used = [...place, ...body].join();
  return [
    ...(used.includes('$its') ? [ITS] : []),
    ...(used.includes('$folder') ? [FOLDER] : []),
    ...(needsRoot ? [ROOT] : []),
    ...place,
    ...body,
  ];
}

function hasLabels(matchers: Matchers): string {
  const tests = Object.entries(matchers).map(([label, wanted]) => {
    const isNegated = typeof wanted === 'object' && 'not' in wanted;
    const values = [isNegated ? wanted.not : wanted].flat().map((value) => JSON.stringify(value));
    const test = `eq $labels.${label} ${values.join(' ')}`;
    return isNegated ? `not (${test})` : test;
  });
  return tests.length === 1 ? tests.join() : `and (${tests.join(') (')})`;
}
