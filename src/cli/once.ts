import { judgedSeries } from '../exposition/judged-series.js';
import { renderExposition } from '../exposition/render.js';
import { openHistory } from './open-history.js';
import { print, replaceFile } from './output.js';
import { sampleOnce, withSampler, type Invocation } from './with-sampler.js';

export async function once(invocation: Invocation, { output }: { output?: string }): Promise<void> {
  const { settings, log } = invocation;
  const auditor = openHistory(settings, 'once');
  const snapshot = await withSampler(invocation, { command: 'once', auditor }, sampleOnce);
  const { judgement } = auditor.assess(snapshot, settings.policy);
  for (const notice of judgement.notices) log.warn(notice);
  const { notice, isLasting } = auditor.history;
  // Cron would mail a warning at every run, and a series says as much.
  if (notice) log.debug(notice);
  const extra = judgedSeries(snapshot, settings.policy, judgement, isLasting);
  const text = await renderExposition(snapshot, { isServer: false, extra });
  if (output === undefined) await print(text);
  else replaceFile(output, text);
}
