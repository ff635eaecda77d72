import { SEVERITIES, type Severity } from '../checks/finding.js';
import { buildReport } from '../output/report.js';
import { renderTerminal } from '../output/terminal.js';
import type { Sampler } from '../sampling/sampler.js';
import type { Snapshot } from '../sampling/snapshot.js';
import { print } from './output.js';
import { sampleOnce, withSampler, type Invocation } from './with-sampler.js';

const FINDINGS_EXIT_CODE = 2;
const PROGRESS_MS = 1000;

export interface ReportOptions {
  format?: 'text' | 'markdown' | 'json';
  json?: true;
  profile?: string;
  compare?: string;
  save?: string;
  quiet?: true;
  ignorePause?: true;
  failOn?: Severity;
}

export async function report(invocation: Invocation, { json, failOn, ignorePause }: ReportOptions): Promise<void> {
  // The report lists each failing collector itself.
  if (invocation.settings['log.level'] === 'info') invocation.log.level = 'error';
  const result = buildReport(
    await withSampler(invocation, { oneShot: true, ignorePause }, sampleWithProgress),
    invocation.settings.policy,
  );

  const { isTTY, columns } = process.stdout as Partial<typeof process.stdout>;
  const color = isTTY === true && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  await print(
    json
      ? `${JSON.stringify(result, null, 2)}\n`
      : renderTerminal(result, { columns: Math.min(columns || 80, 120), color }),
  );

  if (failOn && result.findings.some(({ severity }) => SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(failOn))) {
    process.exitCode = FINDINGS_EXIT_CODE;
  }
}

async function sampleWithProgress(sampler: Sampler): Promise<Snapshot> {
  const { stderr } = process;
  let shown = '';
  const timer = setInterval(() => {
    const { done, total } = sampler.progress;
    const line = `Sampling: ${done} of ${total} done`;
    if (line !== shown) stderr.write(stderr.isTTY ? `\r${line}` : `${line}\n`);
    shown = line;
  }, PROGRESS_MS).unref();
  try {
    return await sampleOnce(sampler);
  } finally {
    clearInterval(timer);
    if (shown && stderr.isTTY) stderr.write(`\r${' '.repeat(shown.length)}\r`);
  }
}
