import { ANSWERS_COMPARED } from '../../hermes/answers/chats.js';
import type { FailureClass } from '../../hermes/answers/failures.js';
import { FEWEST_ANSWERS } from '../../hermes/answers/standing.js';
import { DAY, HOUR, MINUTE } from '../../system/time.js';
import {
  action,
  advice,
  age,
  chosen,
  command,
  current,
  figure,
  HERMES,
  HOME,
  metric,
  raised,
  text,
  threshold,
  value,
  when,
  type Area,
  type Expression,
  type Words,
} from './language/define.js';
import { gatewayIsNew, RESTART } from './steps.js';

const many = threshold('unanswered-messages', 'count', 3, 'This many messages in a row with no answer page.');
const manyGivenUp = threshold(
  'given-up-messages',
  'count',
  2,
  'This many messages in a row page if Hermes gave up on them.',
);
const recent = threshold(
  'unanswered-recent',
  'seconds',
  7 * DAY,
  'Unanswered messages are only a note once nobody has written for longer.',
);
const modelWait = threshold(
  'model-wait',
  'seconds',
  30 * MINUTE,
  'A turn that waits longer for the model pages. Unless you set this, it must also be twice as slow as the slowest recent answer.',
);
const leastWait = threshold(
  'model-wait-min',
  'seconds',
  10 * MINUTE,
  'A wait for the model that is slow for its profile warns only after this.',
);
const toolWait = threshold('tool-wait', 'seconds', 65 * MINUTE, 'A turn that stands still for longer in a tool warns.');
const manyCalls = threshold('fallback-calls', 'count', 5, 'A fallback that takes this many calls in a row warns.');
const longSpell = threshold(
  'fallback-spell',
  'seconds',
  HOUR,
  'A fallback warns only once its calls span more than this.',
);
const longParked = threshold('mcp-parked', 'seconds', 30 * MINUTE, 'An MCP server that is gone for longer warns.');
const longPending = threshold('delegation-pending', 'seconds', HOUR, 'A result that waits longer for delivery warns.');
const latelyDropped = threshold('delegation-dropped', 'seconds', DAY, 'A result that was dropped warns for this long.');
const longRefused = threshold(
  'card-refused',
  'seconds',
  2 * HOUR,
  'A kanban card that is refused a worker for longer warns.',
);
const manyRuns = threshold('card-runs', 'count', 8, 'A card with this many fruitless runs in a day warns.');

const unanswered = current('unanswered_messages');
const waiting = (waits_for: string): Expression => age(current('turn_waiting_timestamp_seconds', { waits_for }));
const PROFILE = ['root', 'profile'];

const slowest = current('slowest_answer_seconds').unless(chosen(modelWait));
const isUsual = waiting('model').atMost(slowest.times(2));
const isHung = waiting('model').above(modelWait).unless(isUsual);
const isSlow = waiting('model').above(leastWait).and(slowest).unless(isUsual);
const isStuck = isHung.or(isSlow).or(waiting('tool').above(toolWait));
const isUp = current('gateway_up').is(1);
/** When the turn is given up or stopped, or Hermes is restarted, the model has still not answered. */
const isStillHung = raised('HermesTurnStuck', [...PROFILE, 'waits_for'], { severity: 'page' })
  .times(0)
  .plus(age(current('last_unfinished_timestamp_seconds')));

/** A turn under way may yet answer them all. But a page does not end merely because someone tries again. */
const mayBeAnswered = current('open_turns')
  .above(0)
  .unless(isStuck)
  .unless(raised('HermesMessagesUnanswered', PROFILE, { severity: 'page' }));
const isSilent = unanswered.atLeast(many).or(unanswered.and(current('given_up_messages').atLeast(manyGivenUp)));
const isLongAgo = age(current('last_unanswered_timestamp_seconds')).above(recent);
/** The desktop app starts a gateway whenever it needs one. */
const isStopped = current('gateway_stopped').is(1).unless(current('gateway_idle_exit'));
const nobodyListens = isLongAgo.or(isStopped);
const pagesAsHung = isHung.and(isUp).or(isStillHung.excusedBy(isStillHung.above(recent)).excusedBy(isStopped), PROFILE);
const willNotMend = current('unanswered_messages', { failure: ['auth', 'billing', 'not_found'] }).above(0);

/** A served profile's failures are in its host's log. */
const hostIsUnseen = current('gateway_served_by').and(
  current('collector_error', { collector: 'answers' }).and(current('gateway_served_profiles')),
  ['root'],
);

const errors = command`tail -n 30 ${HOME}/logs/errors.log`;
const addFallback = action`${HERMES} fallback add`;

const CAUSES: Record<Exclude<FailureClass, 'unknown'>, [cause: string, step: Words]> = {
  auth: [
    'The provider refuses its key or login.',
    text`Give it a new key or login with ${action`${HERMES} model`}, then run ${RESTART}.`,
  ],
  billing: [
    'The provider wants to be paid.',
    text`Add credit with the provider, or choose another with ${action`${HERMES} model`}.`,
  ],
  not_found: [
    'The provider does not know the model, or its address is wrong.',
    text`Read its answer in ${errors}, and choose another with ${action`${HERMES} model`}.`,
  ],
  rate_limit: [
    'A rate limit or a quota is spent.',
    text`Read when it ends in ${errors}, or add another provider with ${addFallback}.`,
  ],
  server_error: [
    'The provider is failing.',
    text`Look at the provider's status page, or add another with ${addFallback}.`,
  ],
  timeout: [
    'The provider cannot be reached in time.',
    text`Check the network and the address in ${errors}, or add another provider with ${addFallback}.`,
  ],
  context_overflow: ['The conversation is too long for the model.', 'Send /compress or /new in that chat.'],
  empty_response: [
    'The model returns nothing.',
    text`Send /new in that chat, or choose another model with ${action`${HERMES} model`}.`,
  ],
  stalled: [
    "Hermes's watchdog ended the turn, as it made no progress.",
    text`Read where it stood in ${errors}, and run ${RESTART}.`,
  ],
  lock: ['The gateway holds a lock that a turn never gave back.', text`Run ${RESTART}.`],
};
const byCause = (part: 0 | 1) =>
  Object.entries(CAUSES).map(([failure, words]) => ({
    where: `the \`failure\` is \`${failure}\``,
    when: { failure },
    then: words[part],
  }));

const fallbackSince = current('fallback_first_timestamp_seconds');
const fallbackCost = current('fallback_cost_usd');
const parkedSince = current('mcp_parked_timestamp_seconds');
const pendingSince = current('delegation_pending_timestamp_seconds');
const refusedSince = current('kanban_refused_timestamp_seconds');
const isPending = age(pendingSince).above(longPending);

export const answering: Area = {
  name: 'answers',
  title: 'Answers',
  file: 'agent',
  checks: [
    {
      alert: 'HermesMessagesUnanswered',
      summary: "People's messages are going unanswered.",
      measure: ['Messages in a row', 'count'],
      silences: 'warning',
      levels: [
        { severity: 'page', hold: '1m', when: isSilent.excusedBy(mayBeAnswered).excusedBy(nobodyListens) },
        {
          severity: 'warning',
          hold: '5m',
          when: willNotMend.unless(isSilent).excusedBy(nobodyListens),
          summary: 'A message failed for a cause that will not mend itself.',
        },
        {
          severity: 'info',
          hold: '5m',
          when: isSilent.or(willNotMend).and(nobodyListens),
          summary: 'The last messages went unanswered, and nobody has written since, or the gateway is stopped.',
        },
      ],
      since: current('first_unanswered_timestamp_seconds'),
      unsureWhile: hostIsUnseen,
      says: [
        text`Messages in a row with no answer: ${value('count')}. `,
        advice(byCause(0), 'Hermes left no sign of why.'),
      ],
      next: [
        advice(byCause(1), text`Read ${errors}, and run ${RESTART} if it shows no cause.`),
        ' Then send the agent a message: only an answer ends this.',
      ],
      runbook: [
        'The gateway can be up and connected all the while. [What counts](collectors/answers.md) is a message in a chat that came after the last answer in any chat. The alert ends with the next answer, or once the same model has replied anywhere else.',
      ],
      explains: [{ alerts: ['HermesCronJobFailed'], same: ['root', 'profile', 'failure'] }],
    },
    {
      alert: 'HermesTurnStuck',
      waitsForGateway: true,
      summary: 'A turn has not moved for a long time.',
      measure: ['Time so far', 'seconds'],
      silences: 'page',
      levels: [
        {
          severity: 'page',
          hold: '1m',
          when: pagesAsHung,
          summary: 'The model has sent nothing for a long time.',
          says: text`A message has waited ${value('seconds')} for the model, and has no answer.`,
          next: text`Read ${errors}, and look at the provider's status page. Send /stop in that chat, or run ${RESTART} if that does nothing. Then send the message again.`,
        },
        { severity: 'warning', hold: '1m', when: isStuck.and(isUp).unless(pagesAsHung, PROFILE) },
      ],
      since: current('turn_waiting_timestamp_seconds'),
      says: text`A turn has waited ${value('seconds')} for ${when({ waits_for: 'model' }, 'the model', 'a tool')}, and its chat gets no answer meanwhile.`,
      next: text`Send /stop in that chat. If that does nothing, run ${RESTART}.`,
      runbook: [
        `A wait for the model warns at twice the slowest of the profile's last ${ANSWERS_COMPARED} answers, and pages once \`model-wait\` has passed too. With fewer than ${FEWEST_ANSWERS} answers, or where the policy sets \`model-wait\`, that alone decides. If the turn ends with no answer, the page stands until the next answer.`,
        'A tool that still moves raises nothing, however long it runs. A wait for approval may last an hour. The last lines of `logs/agent.log` show where the turn is.',
      ],
      explains: [
        {
          when: { severity: 'page' },
          alerts: ['HermesMessagesUnanswered'],
          labels: { failure: ['timeout', 'stalled', 'unknown'] },
        },
      ],
    },
    {
      alert: 'HermesTurnsBlocked',
      summary: 'Messages are queued behind a turn that crashed.',
      measure: ['Messages', 'count'],
      levels: [{ severity: 'warning', hold: '5m', when: current('blocked_messages').above(0) }],
      worsens: {},
      says: text`Messages that wait behind a turn which a crash left unfinished: ${value('count')}.`,
      next: text`Find the chat in ${command`${HERMES} sessions list`}, and send /discard there.`,
      runbook: [
        'Hermes cannot know what the crashed turn had already done, so it runs nothing more in that session until someone decides. Check that before you send its message again.',
      ],
    },
    {
      alert: 'HermesFallbackInUse',
      summary: 'A fallback provider has been answering in place of the primary.',
      measure: ['Calls in a row', 'count'],
      levels: [
        {
          severity: 'warning',
          hold: '5m',
          when: current('fallback_calls')
            .atLeast(manyCalls)
            .and(current('fallback_last_timestamp_seconds').minus(fallbackSince).above(longSpell)),
        },
      ],
      since: fallbackSince,
      worsens: { by: fallbackCost },
      says: text`The fallback has taken the last ${value('count')} calls in place of the primary model${when(fallbackCost.above(0), text`, for at least ${figure(fallbackCost, 'usd')}`)}.`,
      next: text`Read why the primary fails in ${errors}. To renew its login or change it, run ${action`${HERMES} model`}.`,
      runbook: [
        'People get answers, so nobody complains. But the fallback may cost more or do worse, and nothing is left to fall back on. A model that was chosen with `/model`, or for a job or a subagent, does not count.',
      ],
    },
    {
      alert: 'HermesMcpServerGone',
      summary: 'An MCP server has been gone for long, and its tools with it.',
      measure: ['Time so far', 'seconds'],
      levels: [
        {
          severity: 'warning',
          hold: '5m',
          when: age(parkedSince)
            .above(longParked)
            .or(age(parkedSince).and(raised('HermesMcpServerGone', PROFILE)))
            .excusedBy(current('gateway_stopped').is(1)),
        },
      ],
      unsureWhile: gatewayIsNew,
      since: parkedSince,
      says: text`An MCP server was parked ${value('seconds')} ago and has not come back, so the agent lacks its tools.`,
      next: text`See which with ${command`grep 'MCP server' ${HOME}/logs/errors.log`}, and try it with ${command`${HERMES} mcp test NAME`}.`,
      runbook: [
        'Hermes tries it again every few minutes, and logs nothing more until it is back. The alert also ends when `/reload-mcp` or a restart brings it back, one of its tools works, or it is switched off under `mcp_servers`.',
      ],
    },
    {
      alert: 'HermesDelegationUndelivered',
      summary: "A delegation's result has not reached its chat.",
      measure: ['Time since', 'seconds'],
      levels: [
        { severity: 'warning', hold: '5m', when: isPending },
        {
          severity: 'warning',
          hold: '5m',
          labels: { cause: 'dropped' },
          when: age(current('delegation_dropped_timestamp_seconds')).below(latelyDropped).unless(isPending),
          summary: "Hermes gave up delivering a delegation's result.",
          says: text`Hermes gave up delivering the result of a delegation ${value('seconds')} ago.`,
        },
      ],
      isEvent: true,
      says: text`The result of a delegation has waited ${value('seconds')} to be delivered.`,
      next: text`Read why in ${errors}, and ask the agent for the result in that chat.`,
      runbook: ['The work was done and paid for. Hermes drops its result after 8 attempts or 48 hours.'],
    },
    {
      alert: 'HermesKanbanCardRefused',
      summary: 'A kanban card is ready, and is refused a worker.',
      measure: ['Time so far', 'seconds'],
      levels: [{ severity: 'warning', hold: '5m', when: age(refusedSince).above(longRefused) }],
      since: refusedSince,
      says: text`A ready card has been refused a worker for ${value('seconds')}.`,
      next: text`Find it in ${command`${HERMES} kanban list --status ready`}, and read its events with ${command`${HERMES} kanban show CARD`}.`,
      runbook: [
        'Hermes holds a card back when its last error looked like a refused login, and that may never end. A card that waits for a person, a free worker or an open pull request raises nothing.',
      ],
    },
    {
      alert: 'HermesKanbanCardLooping',
      summary: 'A kanban card is run over and over.',
      measure: ['Runs in the last day', 'count'],
      levels: [{ severity: 'warning', hold: '5m', when: metric('kanban_fruitless_runs').atLeast(manyRuns) }],
      worsens: {},
      says: text`One card has been run ${value('count')} times in the last day, and has got nowhere.`,
      next: text`Find it in ${command`${HERMES} kanban list`}, and stop it with ${action`${HERMES} kanban block CARD`}.`,
      runbook: [
        'A run that is reclaimed counts as no failure, so Hermes never gives up on such a card, and each run costs tokens. A run that ends in a review, a question or a rate limit does not count.',
      ],
    },
  ],
};
