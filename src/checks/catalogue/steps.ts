import type { MetricName } from '../../collectors/index.js';
import { NAME } from '../../version.js';
import {
  action,
  command,
  CONFIG_FLAG,
  current,
  exactly,
  HERMES,
  HOME,
  label,
  labelOf,
  metric,
  ROOT,
  STORE,
  text,
  when,
  type Expression,
  type Matchers,
  type Words,
} from '../define.js';

/** Steps that several checks give. */

const isSampled = current('collector_success', { collector: 'gateway' }).is(1);

/** A gateway's series also vanish when it is stopped on purpose, so only a gap in sampling is bridged. */
export function bridged(name: MetricName, matchers: Matchers = {}): Expression {
  return current(name, matchers).or(metric(name, matchers).unless(isSampled)).onHost(current(name, matchers));
}

export const gatewayIsNew = current('gateway_is_new').is(1);

const servedBy = current('gateway_served_by');

/** The `hermes` command, aimed at the profile that launched this one's gateway. Hermes refuses it for any other. */
export const GATEWAY = text`HERMES_HOME=${ROOT} hermes -p ${labelOf(servedBy, 'host_profile', label('profile'))}`;

/** With no service, Hermes runs the gateway in the foreground. The detached form works with a service too. */
export function restartDetached(profile: Words): Words {
  return action`HERMES_HOME=${ROOT} nohup hermes -p ${profile} gateway restart >/dev/null 2>&1 &`;
}

const detached = restartDetached(labelOf(servedBy, 'host_profile', label('profile')));
const hasService = current('gateway_service_state').maxWithout('state').unless(servedBy);

export const RESTART = exactly(when(hasService, action`${HERMES} gateway restart`, detached), detached);
export const START = exactly(when(hasService, action`${HERMES} gateway start`, detached), detached);
export const STOP_COMMAND = action`${GATEWAY} gateway stop`;
export const STOP = text`Stop Hermes with ${STOP_COMMAND}`;
export const START_AGAIN = text` Afterwards, start Hermes with ${detached}.`;
export const NEW_FOLDER = '"$(mktemp -d ~/hermes-backup.XXXXXX)"';
export const BACK_UP = action`cp -a ${STORE}* ${NEW_FOLDER}`;
export const FREE_THE_STORE = text`End every process that ${command`lsof ${STORE}`} lists, then run ${RESTART}.`;
export const GATEWAY_LOG = command`tail ${HOME}/logs/gateway.log`;

/** The command that accepts an alert for this profile alone. */
export function acceptStep(alert: string, more: Words = ''): Words {
  return action`${NAME} accept ${alert} --profile ${when({ root: '' }, '', [label('root'), '/'])}${label('profile')}${more}${CONFIG_FLAG}`;
}
