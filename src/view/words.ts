import type { Severity } from '../checks/catalogue/language/check.js';
import type { Finding, Verdict } from '../checks/judge/finding.js';
import { counted } from '../system/format.js';

/** What people are told in place of a label's value or an alert's name. */

export const VERDICTS: Record<Verdict, { label: string; headline: string }> = {
  page: { label: 'Urgent', headline: 'Act now' },
  warning: { label: 'Warning', headline: 'Look soon' },
  unknown: { label: 'Unknown', headline: 'Cannot tell' },
  info: { label: 'Note', headline: 'Nothing urgent' },
  ok: { label: 'OK', headline: 'Nothing to do' },
};

export const inCapitals = (verdict: Verdict): string => VERDICTS[verdict].label.toUpperCase();

export function countOf(count: number, severity: Severity): string {
  return counted(count, severity === 'page' ? 'urgent finding' : VERDICTS[severity].label.toLowerCase());
}

/** `HermesWalPinned` is "WAL pinned". */
export function alertInWords(alert: string): string {
  return alert
    .replace(/^Hermes/, '')
    .replace(/(?<=.)(?<!Open)[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`)
    .replace(/\b(?:wal|mcp)\b/i, (letters) => letters.toUpperCase());
}

/** Such as "Memory nearly full: USER.md", where a profile can have several of one alert. */
export function nameWithSubject({ alert, labels }: Finding): string {
  const { file, job_id: job, platform, logger, unit, board, model, collector } = labels;
  const memoryFile = alert.startsWith('HermesMemory') && file ? `${file.toUpperCase()}.md` : file;
  const subject = job ? `job ${job}` : (memoryFile ?? platform ?? logger ?? unit ?? board ?? model ?? collector);
  return `${alertInWords(alert)}${subject ? `: ${subject}` : ''}`;
}
