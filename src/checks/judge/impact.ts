import { commandsOf } from '../../system/phrase.js';
import { NAME } from '../../version.js';
import { findCheck } from '../catalogue/index.js';
import { SEVERITIES } from '../catalogue/language/check.js';
import { worstFirst, type Finding } from './finding.js';

export const isShown = ({ alert }: Finding): boolean => !findCheck(alert)?.isAside;

/** While it stands, the agent is not answering. */
export function isSilencing({ alert, severity, isFalseNow }: Finding): boolean {
  return severity !== 'info' && !isFalseNow && [severity, 'warning'].includes(findCheck(alert)?.silences ?? '');
}

/** One chat gets no answer meanwhile, though another may. */
export function isBlockingAChat({ alert, isFalseNow }: Finding): boolean {
  return !isFalseNow && ['HermesTurnStuck', 'HermesTurnsBlocked'].includes(alert);
}

/** Within a severity, agents that cannot answer come first, and what puts nothing at risk comes last. */
export function byImpact(first: Finding, second: Finding): number {
  return (
    SEVERITIES.indexOf(first.severity) - SEVERITIES.indexOf(second.severity) ||
    Number(isSilencing(second)) - Number(isSilencing(first)) ||
    Number(isHarmless(first)) - Number(isHarmless(second)) ||
    worstFirst(first, second)
  );
}

/** Its own advice is that nothing is at risk, and that it may be accepted. */
export function isHarmless({ next }: Finding): boolean {
  return commandsOf(next).some(({ run }) => run.startsWith(`${NAME} accept `));
}
