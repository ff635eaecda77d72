import { AREAS } from '../src/checks/catalogue/index.js';
import { thresholdsOf, type Check } from '../src/checks/catalogue/language/check.js';
import { runbook, RUNBOOK_INTRO } from '../src/view/runbook.js';

const LONG_LIST = 500;

export function runbooksPage(): string {
  const firstUses = new Map<string, string>();
  function section(check: Check): string {
    const paragraphs = runbook(check)
      .split('\n\n')
      .map((text) => {
        const first = firstUses.get(text);
        if (text.startsWith('- Where') && text.length > LONG_LIST && !first) firstUses.set(text, check.alert);
        return first ? `Follow the steps of [${first}](#${first.toLowerCase()}).` : text;
      });
    const names = thresholdsOf(check).map(({ name }) => `\`${name}\``);
    const thresholds = names.length > 0 ? [`[Thresholds](policy.md#thresholds): ${names.join(', ')}.`] : [];
    return [`### ${check.alert}`, ...paragraphs, ...thresholds].join('\n\n').replaceAll(':**\n\nFollow', ':** Follow');
  }
  const sections = AREAS.filter(({ checks }) => checks.length > 0).flatMap(({ title, checks }) => [
    `## ${title}`,
    ...checks.map(section),
  ]);
  return `# Runbooks

<!-- Made by "npm run generate" from src/checks/catalogue. Edit those. -->

Each alert, with what it means and what to do. \`hermes-fleet-exporter explain ALERT\` prints one, with the thresholds in force.

${RUNBOOK_INTRO}

${sections.join('\n\n')}
`;
}
