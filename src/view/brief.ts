import type { Audit } from '../audit/audit.js';
import { commandsOf } from '../system/phrase.js';
import { foldFindings } from './findings.js';
import { answeringLine, describeUnseen, verdictLine } from './verdict.js';

/** For a script or an agent: the verdict, each finding that no other explains, and what was not seen. */
export function renderBrief(audit: Audit): string {
  const { verdict, generated_at, hostname, notices } = audit;
  const findings = foldFindings(audit).map(({ finding, explains }) => {
    const { alert, severity, root, profile, summary, value, threshold, next, as_of, status } = finding;
    const commands = commandsOf(next);
    const labels = Object.entries(finding.labels).filter(([name]) => !['root', 'profile', 'severity'].includes(name));
    return {
      ...{
        alert,
        severity,
        root,
        profile,
        labels: Object.fromEntries(labels),
        summary,
        since: Math.floor(finding.since),
        value,
        threshold,
      },
      // Each command stands once, and the step points to it.
      next_step: next.map((part) => (typeof part === 'string' ? part : `commands[${commands.indexOf(part)}]`)).join(''),
      commands,
      as_of,
      told_at: finding.told_at === undefined ? null : Math.floor(finding.told_at),
      due_at: finding.due_at === undefined ? null : Math.ceil(finding.due_at),
      status: audit.compared_with === undefined ? undefined : status,
      explains: explains.length > 0 ? [...new Set(explains.map((effect) => effect.alert))] : undefined,
    };
  });
  const summary = [verdictLine(audit), answeringLine(audit)].filter(Boolean).join(' ');
  return `${JSON.stringify({ verdict, summary, generated_at, hostname, findings, unseen: describeUnseen(audit), notices })}\n`;
}
