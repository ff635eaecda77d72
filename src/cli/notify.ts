import { hostname } from 'node:os';
import type { Auditor } from '../audit/auditor.js';
import { plainText } from '../system/phrase.js';
import { callUrl, channelsOf, type CommandOptions } from '../notify/channels.js';
import { Notifier } from '../notify/notifier.js';
import { UsageError } from '../system/usage-error.js';
import { forChat } from '../view/chat.js';
import { openHistory } from './open-history.js';
import { print } from './output.js';
import type { Settings } from './settings.js';
import { sampleOnce, withSampler, type Invocation } from './with-sampler.js';

export function hasNotifier(settings: Settings): boolean {
  return (settings['notify.command'] ?? settings['notify.url'] ?? settings['notify.heartbeat-url']) !== undefined;
}

/** Undefined where no setting asks for one. */
export function createNotifier(
  settings: Settings,
  auditor: Auditor,
  isOneShot: boolean,
  signal: AbortSignal,
): Notifier | undefined {
  if (!hasNotifier(settings)) return undefined;
  if (!settings.history)
    throw new UsageError('a notifier needs the history to know what it has told; leave out --no-history');
  const beat = settings['notify.heartbeat-url'];
  const channels = channelsOf(settings['notify.command'], settings['notify.url'], { signal });
  return new Notifier({
    auditor,
    channels,
    isOneShot,
    heartbeat: beat === undefined ? undefined : () => callUrl(beat, signal),
  });
}

export async function notify(invocation: Invocation, { test }: { test?: true }): Promise<void> {
  const { settings, log, signal } = invocation;
  const auditor = openHistory(settings, 'notify', true);
  const notifier = createNotifier(settings, auditor, true, signal);
  if (!notifier) throw new UsageError('there is nobody to tell; give --notify.command or --notify.url, or run setup');
  if (test) {
    await print(`${(await sendTest(settings, { signal })).join('\n')}\n`);
    return;
  }
  // Cron mails whatever is printed, and a collector that fails is told as a finding.
  if (settings['log.level'] === 'info') log.level = 'error';
  const snapshot = await withSampler(invocation, { command: 'notify', auditor, allowsMissing: true }, sampleOnce);
  const { audit } = auditor.assess(snapshot, settings.policy);
  const hasArrived = await notifier.round(audit, snapshot.roots);
  const { problems } = notifier;
  const { history, spare } = auditor;
  const { notice } = history;
  // For the same reason, trouble that lasts is logged once.
  if (notice && notice !== spare.newest<{ notice?: string }>('logged', audit.generated_at)?.value.notice)
    log.error(notice);
  spare.write('logged', { at: audit.generated_at, value: { notice } });
  if (!hasArrived) throw new UsageError(problems.join(' '));
}

/** Tries each channel and the heartbeat, and says what worked. It throws at the first that does not. */
export async function sendTest(settings: Settings, options: CommandOptions): Promise<string[]> {
  const message = {
    text: `${plainText(forChat([`Hermes on ${settings.hostname ?? hostname()}: this is a test. Trouble with an agent will be told here.`]))}\n`,
    findings: [],
  };
  const done: string[] = [];
  for (const { name, send } of channelsOf(settings['notify.command'], settings['notify.url'], {
    ...options,
    showsErrors: true,
  })) {
    const cause = await send(message);
    if (cause) throw new UsageError(`the test message did not get through --notify.${name} (${cause})`);
    done.push(`Sent a test message through --notify.${name}.`);
  }
  const beat = settings['notify.heartbeat-url'];
  const cause = beat && (await callUrl(beat, options.signal));
  if (cause) throw new UsageError(`--notify.heartbeat-url did not take a heartbeat (${cause})`);
  return beat ? [...done, 'Sent a heartbeat.'] : done;
}
