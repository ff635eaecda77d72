import { wordingOf, type Area, type Check, type Level } from '../../src/checks/catalogue/language/check.js';
import { Expression, SUBJECT, type Matchers } from '../../src/checks/catalogue/language/expression.js';
import { metric } from '../../src/checks/catalogue/language/operands.js';
import { hermesCommand } from '../../src/checks/judge/sentences.js';
import { UNITS } from '../../src/system/units.js';
import { expressionsIn, render, type Part } from '../../src/checks/catalogue/language/words.js';
import { SHELL_SPECIAL } from '../../src/system/text.js';
import { NAME } from '../../src/version.js';
import { promql } from './promql.js';
import { HELD_VALUE } from './rules.js';

/** A check's words as the template of an alert's description. sentences.ts does the same for a finding. */

const ITS = '{{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}';
const FOLDER = '{{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}';
const BACKTICK = String.raw`"\"$$(printf '\\140')\""`;
const ESCAPE = ` | reReplaceAll \`${SHELL_SPECIAL}\` \`\\$0\` | reReplaceAll "\\x60" ${BACKTICK}`;

/** The lines of the template, to be joined by spaces: the place, the figure and the next step. The rest is the report's. */
export function describe(area: Area, check: Check, level: Level, canBeHeld: boolean): string[] {
  const { shape } = level.when;
  const { summary, says, brief, next } = wordingOf(check, level);
  const places = {
    hermes: hermesCommand('{{ $root }}', shape.has('profile') ? '{{ $labels.profile }}' : undefined),
    report: `${NAME} report --hermes.home {{ $root }}`,
    configFlag: '',
    root: '{{ $root }}',
    home: '{{ $root }}{{ $folder }}',
  };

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
    const show = (value: string): string =>
      `{{ ${value}${inCommand && !/profile|\.(file|collector)/.test(value) ? ESCAPE : ''} }}`;
    switch (part.kind) {
      case 'value':
        return UNITS[part.unit].template('$value');
      case 'threshold':
      case 'figure':
        throw new Error(`${check.alert} quotes another figure in its rule`);
      case 'label':
        return part.of
          ? `{{ with ${query(part.of)} }}${show(`first . | label "${part.name}"`)}{{ else }}${render(part.otherwise ?? '', renderPart, inCommand)}{{ end }}`
          : show(`$labels.${part.name}`);
      case 'place':
        return places[part.name];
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
      case 'exactly':
        return render(part.inRule, renderPart, inCommand);
      case 'command':
        return render(part, renderPart);
    }
  }

  const figures = render(brief ?? (expressionsIn(says).length > 0 ? summary : says), renderPart);
  const body = [
    canBeHeld
      ? `{{ if eq $value ${HELD_VALUE}.0 }}${summary} The exporter cannot see it now.{{ else }}${figures}{{ end }}`
      : figures,
    `Next: ${render(next, renderPart)}`,
  ];
  const uses = (variable: string): boolean => body.join().includes(variable);
  return [
    ...(uses('$its') ? [ITS] : []),
    ...(uses('$folder') ? [FOLDER] : []),
    ...(uses('$root') ? ['{{ $root := "<root>" -}}'] : []),
    '{{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}',
    `{{- with ${query(metric('root_info'))} }}`,
    ...(uses('$root') ? [`{{- $root = first . | label "path"${ESCAPE} }}`] : []),
    `({{ first . | label "hostname" }}${shape.has('root') ? ':{{ first . | label "path" }}' : ''}){{ end }}:`,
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
