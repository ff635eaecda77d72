import { NAME } from '../../version.js';
import {
  action,
  command,
  CONFIG_FLAG,
  current,
  figure,
  HERMES,
  HOME,
  label,
  labelOf,
  ROOT,
  STORE,
  text,
  when,
  type Words,
} from './language/define.js';

/** Steps that several checks give. */

export const gatewayIsNew = current('gateway_is_new').is(1);

const servedBy = current('gateway_served_by');

/** The `hermes` command, aimed at the profile that launched this one's gateway. Hermes refuses it for any other. */
export const GATEWAY = text`HERMES_HOME=${ROOT} hermes -p ${labelOf(servedBy, 'host_profile', label('profile'))}`;

/** With no service, Hermes runs the gateway in the foreground. The detached form works with a service too. */
function restartDetached(profile: Words): Words {
  return action`HERMES_HOME=${ROOT} nohup hermes -p ${profile} gateway restart >/dev/null 2>&1 &`;
}

const detached = restartDetached(labelOf(servedBy, 'host_profile', label('profile')));
const hasService = current('gateway_service_state').maxWithout('state').unless(servedBy);

const agents = current('gateway_agents');
/** A gateway may serve many profiles. */
const forAll = (verb: string): Words =>
  when(agents, text` (this ${verb} all ${figure(agents, 'count')} agents that share the gateway)`);
export const storeIsDeleted = current('store_holder_info', { deleted: 'store' });
/** The gateway may serve the profile whose store it is, so any in the root counts. */
const anyDeleted = storeIsDeleted.maxWithout(...[...storeIsDeleted.shape.keys()].filter((name) => name !== 'root'));
const afterRescue = when(anyDeleted, ', but only after the steps of HermesDeletedWalHeld');

const ofRestart = [forAll('restarts'), afterRescue];

export const RESTART = [when(hasService, action`${HERMES} gateway restart`, detached), ofRestart];
/** For an alert that names the profile whose gateway it is. */
export const RESTART_HOST = [restartDetached(label('host_profile')), ofRestart];
export const START = when(hasService, action`${HERMES} gateway start`, detached);
const stopGateway = [action`${GATEWAY} gateway stop`, forAll('stops')];
export const STOP_COMMAND = [stopGateway, afterRescue];
export const STOP = text`Stop Hermes with ${STOP_COMMAND}`;
export const START_AGAIN = text` Afterwards, start Hermes with ${detached}.`;
const NEW_FOLDER = '"$(mktemp -d ~/hermes-backup.XXXXXX)"';
export const BACK_UP = action`cp -a ${STORE}* ${NEW_FOLDER}`;
export const FREE_THE_STORE = text`End every process that ${command`lsof ${STORE}`} lists, then run ${RESTART}.`;
/** A WAL that stayed would be applied to whatever takes the store's place. */
export const SET_ASIDE = action`find ${HOME}/ -maxdepth 1 '(' -name state.db -o -name 'state.db-*' ')' -exec mv {} ${NEW_FOLDER} ';'`;

const holder = (name: string): Words => labelOf(current('store_holder_info'), name);
const theHolder = text`pid ${holder('pid')} (${holder('command')})`;
const rescued = text`~/hermes-rescue-${holder('pid')}`;
const copyOf = (descriptor: string, name: string): Words =>
  text` && cp /proc/${holder('pid')}/fd/${holder(descriptor)} ${rescued}/${name}`;
const hasNoWal = current('store_holder_info', { wal_fd: '' });
const copyOut = action`mkdir -m 700 ${rescued}${copyOf('store_fd', 'state.db')}${when(hasNoWal, '', copyOf('wal_fd', 'state.db-wal'))}`;
const putBack = text`, set aside what is there now with ${SET_ASIDE}, and put the copy back with ${action`cp ${rescued}/state.db* ${HOME}/`}`;
const cannotCopy = current('store_holder_info', { store_fd: '' });
const storeIsInPlace = current('store_holder_info', { deleted: 'wal' });

/** A deleted file lives only as long as its holder, so it is copied before anything is stopped. */
export const RESCUE = [
  text`Stop nothing yet: ${theHolder} has the last copy. `,
  when(
    cannotCopy,
    text`This system cannot copy it, so ask the agent for whatever you need from its chats. Then stop that process, a gateway with ${stopGateway}.`,
    text`Save it with ${copyOut}. Then stop that process, a gateway with ${stopGateway}${when(storeIsInPlace, '', putBack)}.`,
  ),
  START_AGAIN,
];

export const GATEWAY_LOG = command`tail ${HOME}/logs/gateway.log`;

/** The command that accepts an alert for this profile alone. */
export function acceptStep(alert: string, more: Words = ''): Words {
  return action`${NAME} accept ${alert} --profile ${when({ root: '' }, '', [label('root'), '/'])}${label('profile')}${more}${CONFIG_FLAG}`;
}
