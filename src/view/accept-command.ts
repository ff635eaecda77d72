import type { Audit } from '../audit/audit.js';
import { placeName } from '../audit/narrow.js';
import { findCheck } from '../checks/catalogue/index.js';
import type { Finding } from '../checks/judge/finding.js';
import { isHarmless, isSilencing } from '../checks/judge/impact.js';
import { narrowingLabels } from '../checks/policy/acceptance.js';
import { code, type Command } from '../system/phrase.js';
import { shellWord } from '../system/text.js';
import { NAME } from '../version.js';

/** The command that accepts just this finding. An outage is never offered without an end. */
export function acceptCommand(audit: Audit, finding: Finding, flags: string[]): Command {
  const check = findCheck(finding.alert);
  const names = [...new Set(['cause', ...(check ? narrowingLabels(check) : [])])].filter(
    (name) => name in finding.labels && name !== 'failure',
  );
  const isOutage = isSilencing(finding) || (finding.severity === 'page' && !isHarmless(finding));
  const words = [
    ...(finding.profile === null ? [] : ['--profile', placeName(audit, finding)]),
    ...names.flatMap((name) => ['--label', `${name}=${finding.labels[name] ?? ''}`]),
    ...(isOutage ? ['--until', '1d'] : []),
    ...flags,
  ];
  return code([NAME, 'accept', finding.alert, ...words.map(shellWord)].join(' '), true);
}
