import type { Finding } from '../checks/finding.js';
import { commandsOf, plainText } from '../checks/phrase.js';
import type { Audit } from './audit.js';

function findingAsJson({ next, ...finding }: Finding): object {
  return { ...finding, next_step: plainText(next), commands: commandsOf(next) };
}

/** The audit as `report --json` prints it. */
export function renderJson(audit: Audit): string {
  const [findings, accepted, resolved] = [audit.findings, audit.accepted, audit.resolved].map((list) =>
    list?.map(findingAsJson),
  );
  return `${JSON.stringify({ ...audit, findings, accepted, resolved }, null, 2)}\n`;
}
