import { AREAS, CHECKS } from '../src/checks/catalogue/index.js';
import { thresholdsOf, type Check } from '../src/checks/catalogue/language/check.js';
import { runbook, RUNBOOK_INTRO } from '../src/view/runbook.js';

/** Steps that are this long are given under one alert, and linked to from the others. */
const LONG_STEPS = 180;
const ONLY_STEPS = /(?<=^\*\*Next:\*\* ).+/gm;
const LIST_OF_CASES = /^- Where .+(?:\n- .+)*/gm;
const CASE = /^(- (?:Where [^:]*|Otherwise): )(.+)/gm;

export function runbooksPage(): string {
  const texts = new Map(
    CHECKS.map((check) => [
      check,
      runbook(check)
        // The intro says the first once, and where to find the second.
        .replaceAll('HERMES_HOME=<root> ', '')
        .replace(/\n\nIt can hold back .*/, ''),
    ]),
  );
  // So that a link can mean only one thing, it leads to an alert's only steps, to its whole list, or to the same case.
  const owners = new Map<string, Check>();
  for (const pattern of [ONLY_STEPS, LIST_OF_CASES, CASE]) {
    for (const [check, text] of texts) {
      for (const [steps] of text.matchAll(pattern)) {
        if (steps.length > LONG_STEPS && !owners.has(steps)) owners.set(steps, check);
      }
    }
  }

  function section(check: Check): string {
    const linkFor = (steps: string): string | undefined => {
      const { alert } = owners.get(steps) ?? check;
      return alert === check.alert ? undefined : `As for [${alert}](#${alert.toLowerCase()}).`;
    };
    const text = texts
      .get(check)
      ?.replace(LIST_OF_CASES, (list) => linkFor(list) ?? list)
      .replace(CASE, (line, lead: string, steps: string) => lead + (linkFor(steps) ?? linkFor(line) ?? steps));
    const names = thresholdsOf(check).map(({ name }) => `\`${name}\``);
    const thresholds = names.length > 0 ? `\n\nThresholds: ${names.join(', ')}.` : '';
    return `### ${check.alert}\n\n${text}${thresholds}`.replace(':**\n\nAs for', ':** As for');
  }
  const sections = AREAS.filter(({ checks }) => checks.length > 0).flatMap(({ title, checks }) => [
    `## ${title}`,
    ...checks.map(section),
  ]);
  return `# Runbooks

<!-- Made by "npm run generate" from src/checks/catalogue. Edit those. -->

Each alert, with what it means and what to do. \`hermes-fleet-exporter explain ALERT\` prints one with its paths filled in, the
[thresholds](policy.md#thresholds) in force, and the alerts that it holds back.

${RUNBOOK_INTRO}

${sections.join('\n\n')}
`;
}
