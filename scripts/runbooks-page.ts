import { AREAS } from '../src/checks/catalogue/index.js';
import { thresholdsOf, type Check } from '../src/checks/catalogue/language/check.js';
import { runbook, RUNBOOK_INTRO } from '../src/view/runbook.js';

/** A case that is this long is given once, and linked to after that. */
const LONG_CASE = 250;

export function runbooksPage(): string {
  const firstUses = new Map<string, string>();
  function section(check: Check): string {
    const text = runbook(check)
      // The intro says this once.
      .replaceAll('HERMES_HOME=<root> ', '')
      .replace(/^It can hold back .*/m, (line) => line.replace(/\[Hermes(\w+)\]\(#\w+\)/g, '$1'))
      .replace(/^(- (?:Where [^:]*|Otherwise): )(.*)/gm, (line, lead: string, steps: string) => {
        const first = firstUses.get(line);
        if (!first && steps.length > LONG_CASE) firstUses.set(line, check.alert);
        return first ? `${lead}As for [${first}](#${first.toLowerCase()}).` : line;
      });
    const names = thresholdsOf(check).map(({ name }) => `\`${name}\``);
    return `### ${check.alert}\n\n${text}${names.length > 0 ? `\n\nThresholds: ${names.join(', ')}.` : ''}`;
  }
  const sections = AREAS.filter(({ checks }) => checks.length > 0).flatMap(({ title, checks }) => [
    `## ${title}`,
    ...checks.map(section),
  ]);
  return `# Runbooks

<!-- Made by "npm run generate" from src/checks/catalogue. Edit those. -->

Each alert, with what it means and what to do. \`hermes-fleet-exporter explain ALERT\` prints one, with its paths filled in and the
[thresholds](policy.md#thresholds) in force.

${RUNBOOK_INTRO}

${sections.join('\n\n')}
`;
}
