import fs from 'node:fs';
import { renderExposition } from '../output/exposition.js';
import { sampleOnce } from '../sampling/schedule.js';
import { errorCode } from '../system/failure.js';
import { UsageError } from '../system/usage-error.js';
import { withSampler, type Invocation } from './with-sampler.js';

export async function once(invocation: Invocation, { output }: { output?: string }): Promise<void> {
  const snapshot = await withSampler(invocation, { oneShot: true }, sampleOnce);
  const text = await renderExposition(snapshot, { withProcess: false });
  if (output === undefined) process.stdout.write(text);
  else replaceFile(output, text);
}

/** By rename, so that node_exporter never reads half a file. It ignores the draft, whose name does not end in .prom. */
function replaceFile(file: string, text: string): void {
  const draft = `${file}.${process.pid}.tmp`;
  try {
    if (fs.lstatSync(file, { throwIfNoEntry: false })?.isFile() === false) throw new Error('not a regular file');
    fs.writeFileSync(draft, text, { flag: 'wx' });
    fs.renameSync(draft, file);
  } catch (error) {
    if (fs.existsSync(draft)) fs.rmSync(draft);
    throw new UsageError(`cannot write ${file} (${errorCode(error) ?? (error as Error).message})`);
  }
}
