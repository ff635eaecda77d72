import { policySeries } from '../exposition/policy-series.js';
import { policyNotices } from '../checks/policy/policy.js';
import { renderExposition } from '../exposition/render.js';
import { print, replaceFile } from './output.js';
import { sampleOnce, withSampler, type Invocation } from './with-sampler.js';

export async function once(invocation: Invocation, { output }: { output?: string }): Promise<void> {
  const snapshot = await withSampler(invocation, { command: 'once' }, sampleOnce);
  const { policy } = invocation.settings;
  for (const notice of policyNotices(policy, snapshot)) invocation.log.warn(notice);
  const text = await renderExposition(snapshot, { isServer: false, extra: policySeries(snapshot, policy) });
  if (output === undefined) await print(text);
  else replaceFile(output, text);
}
