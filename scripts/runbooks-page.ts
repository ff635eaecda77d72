import { AREAS } from '../src/checks/catalogue/index.js';
import { runbook, RUNBOOK_INTRO } from '../src/checks/runbook.js';

export function runbooksPage(): string {
  const sections = AREAS.filter(({ checks }) => checks.length > 0).flatMap(({ title, checks }) => [
    `## ${title}`,
    ...checks.map((check) => `### ${check.alert}\n\n${runbook(check)}`),
  ]);
  return `# Runbooks

<!-- Made by "npm run generate" from src/checks/catalogue. Edit those. -->

Each alert, with what it means and what to do. \`hermes-fleet-exporter explain ALERT\` prints the same, with the thresholds that
your [policy](policy.md) sets. [alerting.md](alerting.md) covers routing.

${RUNBOOK_INTRO}

${sections.join('\n\n')}
`;
}
