import { AREAS, CHECKS, THRESHOLDS } from '../checks/catalogue/index.js';
import type { Check } from '../checks/check.js';
import { code } from '../checks/phrase.js';
import type { Policy } from '../checks/policy.js';
import { aimCommand, runbook, RUNBOOK_INTRO, thresholdLine, type Aim } from '../checks/runbook.js';
import { nearestName, UsageError } from '../system/usage-error.js';
import { NAME } from '../version.js';
import { wrapPhrase } from '../view/text.js';
import { print } from './output.js';
import type { Settings } from './settings.js';
import { chooseTargets } from './target.js';

/** Prints one alert's runbook, or with no name the list of checks and thresholds. It reads no Hermes home. */
export async function explain(settings: Settings, typed: string | undefined): Promise<void> {
  const { policy } = settings;
  const [only, ...others] = chooseTargets(settings, { demoRoot: undefined, ignorePause: false, command: 'report' });
  const aim: Aim = { root: only && others.length === 0 ? { ...only, path: only.root } : undefined };
  const { columns } = process.stdout as Partial<typeof process.stdout>;
  const markdown = typed === undefined ? overview(policy) : page(checkNamed(typed), policy);
  await print(`${forTerminal(markdown, Math.min(columns || 80, 120), aim)}\n`);
}

export function checkNamed(typed: string): Check {
  const wanted = typed.trim().toLowerCase();
  const names = CHECKS.map(({ alert }) => alert);
  const check = CHECKS.find(({ alert }) => [wanted, `hermes${wanted}`].includes(alert.toLowerCase()));
  if (!check)
    throw new UsageError(`there is no alert ${JSON.stringify(typed)}; did you mean ${nearestName(typed, names)}?`);
  return check;
}

function page(check: Check, policy: Policy): string {
  const text = runbook(check, policy);
  // The terminal has no link to follow.
  return [check.alert, text, ...(/stopping-a-profile|gateway stop/i.test(text) ? [RUNBOOK_INTRO] : [])].join('\n\n');
}

function overview(policy: Policy): string {
  const line = ({ alert, levels, summary }: Check): string =>
    `- ${alert} (${[...new Set(levels.map(({ severity }) => severity))].join(' or ')}): ${summary}`;
  return [
    ...AREAS.filter(({ checks }) => checks.length > 0).map(({ title, checks }) => [title, ...checks.map(line)]),
    ['Thresholds in force', ...[...THRESHOLDS.values()].map((threshold) => `- ${thresholdLine(threshold, policy)}`)],
    [`"${NAME} explain ALERT" prints an alert's runbook.`],
  ]
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

/** Commands in a block are indented and never wrapped, so that they can be copied. */
function forTerminal(markdown: string, columns: number, aim: Aim): string {
  const prose = (paragraph: string): string => {
    const plain = paragraph
      .replace(/\[([^\]]+)\]\(([^)#]*)[^)]*\)/g, (_, words: string, file: string) =>
        file && words !== file ? `${words} (docs/${file})` : file ? `docs/${file}` : words,
      )
      .replace(/\*\*(?=\S)(.+?)\*\*|^#+ /g, '$1');
    const hang = plain.startsWith('- ') ? '  ' : '';
    const parts = plain.slice(hang.length).split('`');
    const phrase = parts.map((part, position) => (position % 2 ? code(aimCommand(part, aim)) : part));
    return wrapPhrase(phrase, columns, hang && '- ').join('\n');
  };
  return markdown
    .split(/^```.*\n?/m)
    .map((part, position) =>
      position % 2 === 1
        ? aimCommand(part, aim).replace(/^(?=.)/gm, '    ')
        : part.replace(/(?<=.)\n *(?=[^-\n])/g, ' ').replace(/^.+$/gm, prose),
    )
    .join('')
    .trimEnd();
}
