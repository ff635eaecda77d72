import { renderExposition } from '../exposition/render.js';
import { print, replaceFile } from './output.js';
import { sampleOnce, withSampler, type Invocation } from './with-sampler.js';

export async function once(invocation: Invocation, { output }: { output?: string }): Promise<void> {
  const snapshot = await withSampler(invocation, { oneShot: true }, sampleOnce);
  const text = await renderExposition(snapshot, { isServer: false });
  if (output === undefined) await print(text);
  else replaceFile(output, text);
}
