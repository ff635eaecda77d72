import { hostname } from 'node:os';
import type { Auditor } from '../audit/auditor.js';
import { channelsOf, type Channel, type CommandOptions } from '../notify/channels.js';
import { Ledgers } from '../notify/ledgers.js';
import { messageOf, writerOf } from '../notify/message.js';
import { Notifier } from '../notify/notifier.js';
import { sendHeartbeat } from '../notify/sender.js';
import { UsageError } from '../system/usage-error.js';
import { openHistory } from './open-history.js';
import { print } from './output.js';
import type { Settings } from './settings.js';
import { sampleOnce, withSampler, type Invocation } from './with-sampler.js';

function channelsIn(settings: Settings, options?: CommandOptions): Channel[] {
  return channelsOf(settings['notify.command'] || undefined, settings['notify.url'] || [], options);
}

/** Where the only channel is switched off, a heartbeat would vouch for messages that nobody sends. */
export function hasNotifier(settings: Settings): boolean {
  const isSwitchedOff = [settings['notify.command'], settings['notify.url']].includes(false);
  return channelsIn(settings).length > 0 || (Boolean(settings['notify.heartbeat-url']) && !isSwitchedOff);
}

/** What has been told, for a command that tells nothing itself. */
export function ledgersOf(settings: Settings, auditor: Auditor): Ledgers | undefined {
  const channels = channelsIn(settings).map(({ name }) => name);
  return channels.length > 0
    ? new Ledgers(auditor, { channels, least: settings['notify.severity'] })
    : Ledgers.inUse(auditor);
}

/** Undefined where no setting asks for one. */
export function createNotifier(
  { settings, log, signal }: Invocation,
  auditor: Auditor,
  isOneShot: boolean,
): Notifier | undefined {
  if (!hasNotifier(settings)) return undefined;
  if (!settings.history)
    throw new UsageError('a notifier needs the history to know what it has told; leave out --no-history');
  const { 'notify.heartbeat-url': beat, 'notify.digest': digest } = settings;
  return new Notifier({
    auditor,
    channels: channelsIn(settings, { signal }),
    least: settings['notify.severity'],
    digest: digest === 'off' ? undefined : digest,
    isOneShot,
    heartbeat: beat ? () => sendHeartbeat(beat, signal) : undefined,
    onDelivery: (channel, { severity, title }) => log.info('Delivered a message', { channel, severity, title }),
  });
}

export async function notify(invocation: Invocation, { test }: { test?: true }): Promise<void> {
  const { settings, log } = invocation;
  const auditor = openHistory(settings, 'notify', true);
  const notifier = createNotifier(invocation, auditor, true);
  if (!notifier) throw new UsageError('there is nobody to tell; give --notify.url or --notify.command, or run setup');
  if (test) return sendTest(invocation);
  // Cron mails whatever is printed, and a collector that fails is told as a finding.
  if (settings['log.level'] === 'info') log.level = 'error';
  const sampled = await withSampler(invocation, { command: 'notify', auditor, allowsMissing: true }, sampleOnce);
  const judged = auditor.assess(sampled, settings.policy);
  const hasArrived = await notifier.round(judged);
  const { problems } = notifier;
  const { history, spare } = auditor;
  const { notice } = history;
  // For the same reason, trouble that lasts is logged once.
  if (notice && notice !== spare.newest<{ notice?: string }>('logged', sampled.takenAt)?.value.notice)
    log.error(notice);
  spare.write('logged', { at: sampled.takenAt, value: { notice } });
  if (!hasArrived) throw new UsageError(problems.join(' '));
}

/** Tries each channel and the heartbeat, and says what worked. It throws at the first that does not. */
async function sendTest({ settings, signal }: Invocation): Promise<void> {
  for (const channel of channelsIn(settings, { signal, showsErrors: true })) {
    const write = writerOf(channel);
    const title = write(`Hermes on ${settings.hostname ?? hostname()}: this is a test.`);
    const refusal = await channel.send(messageOf('test', title, 'Trouble with an agent will be told here.'));
    const name = /^(?:url|command)$/.test(channel.name) ? `--notify.${channel.name}` : channel.name;
    if (refusal) throw new UsageError(`the test message did not get through ${name} (${refusal.cause})`);
    await print(`Sent a test message through ${name}.\n`);
  }
  const beat = settings['notify.heartbeat-url'];
  if (!beat) return;
  const refusal = await sendHeartbeat(beat, signal);
  if (refusal) throw new UsageError(`--notify.heartbeat-url did not take a heartbeat (${refusal.cause})`);
  await print('Sent a heartbeat.\n');
}
