import { styleText } from 'node:util';
import wrapAnsi from 'wrap-ansi';
import type { Finding } from '../checks/finding.js';
import type { Report } from './report.js';
import {
  describeFleet,
  findingLabel,
  findingTone,
  HEADINGS,
  rowCells,
  totalCells,
  type Cell,
  type Tone,
} from './table.js';

export interface Terminal {
  columns: number;
  color: boolean;
}

type Paint = (style: Tone | 'bold' | 'dim', text: string) => string;

const STYLES = { bad: 'red', warn: 'yellow', bold: 'bold', dim: 'dim' } as const;
const SHORT_HEADINGS: Partial<Record<string, string>> = { Messages: 'Msgs', Compacted: 'Compact', Coverage: 'Cover' };

export function renderTerminal(report: Report, { columns, color }: Terminal): string {
  const paint: Paint = (style, text) =>
    color && style !== 'plain' ? styleText(STYLES[style], text, { validateStream: false }) : text;
  // Text from disk must not steer the terminal.
  const wrap = (text: string, indent = ''): string =>
    wrapAnsi(text.replace(/\p{Cc}/gu, '?'), columns - indent.length, { hard: true }).replace(/^/gm, indent);

  const findings = report.findings.flatMap((finding) => [
    '',
    wrapAnsi(renderTitle(finding, paint), columns),
    wrap(finding.summary, '  '),
    paint('dim', wrap(`Next: ${finding.next_step}`, '  ')),
  ]);
  const count = report.findings.length;
  const heading =
    count === 0
      ? 'No findings.'
      : `${count} ${count === 1 ? 'finding' : 'findings'}, worst first. docs/runbooks.md has more on each.`;
  return [...renderTable(report, columns, paint), '', wrap(describeFleet(report)), wrap(heading), ...findings, ''].join(
    '\n',
  );
}

function renderTitle(finding: Finding, paint: Paint): string {
  const label = paint(findingTone(finding), findingLabel(finding).toUpperCase());
  return `${label} ${paint('bold', finding.profile ?? 'host')} ${paint('dim', finding.alert)}`;
}

function renderTable(report: Report, columns: number, paint: Paint): string[] {
  const headings = HEADINGS.map((heading): Cell => ({
    text: (columns < 100 && SHORT_HEADINGS[heading]) || heading,
    tone: 'plain',
  }));
  const rows: [string, Cell[]][] = [
    ['Profile', headings],
    ...report.profiles.map((row): [string, Cell[]] => [row.profile, rowCells(row, report.findings)]),
    ['Total', totalCells(report)],
  ];
  const widths = HEADINGS.map((_, column) => Math.max(...rows.map(([, cells]) => cells[column]?.text.length ?? 0)));
  const longestName = Math.max(...rows.map(([name]) => name.length));
  const widthWith = (gap: number): number => widths.reduce((total, width) => total + width + gap, 0);
  const gap = longestName + widthWith(2) <= columns ? 2 : 1;
  const nameWidth = Math.min(longestName, Math.max('Profile'.length, columns - widthWith(gap)));

  return rows.map(([name, cells], position) => {
    const figures = cells
      .map(({ text, tone }, column) => paint(tone, text.padStart((widths[column] ?? 0) + gap)))
      .join('');
    // A name that does not fit takes a line of its own, since two long names may differ only at the end.
    const line =
      `${name.length > nameWidth ? `${name}\n${''.padEnd(nameWidth)}` : name.padEnd(nameWidth)}${figures}`.trimEnd();
    return position === 0 || position === rows.length - 1 ? paint('bold', line) : line;
  });
}
