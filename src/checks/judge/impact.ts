import { commandsOf } from '../../system/phrase.js';
import { NAME } from '../../version.js';
import { findCheck } from '../catalogue/index.js';
import type { Finding } from './finding.js';

/** While it stands, the agent is not answering. */
export function isSilencing({ alert, severity, isFalseNow }: Finding): boolean {
  return severity !== 'info' && !isFalseNow && [severity, 'warning'].includes(findCheck(alert)?.silences ?? '');
}

/** Its own advice is that nothing is at risk, and that it may be accepted. */
export function isHarmless({ next }: Finding): boolean {
  return commandsOf(next).some(({ run }) => run.startsWith(`${NAME} accept `));
}

/** It is raised once, on the profile that launched a gateway, and is true of all that the gateway serves. */
export function isOfSharedGateway({ alert }: Finding): boolean {
  return [
    'HermesGatewayDown',
    'HermesGatewayUnresponsive',
    'HermesGatewayDraining',
    'HermesGatewayStoreUnavailable',
  ].includes(alert);
}
