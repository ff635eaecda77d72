import fs from 'node:fs';
import path from 'node:path';
import type { Audit } from '../audit/audit.js';
import { renderJson } from '../audit/json.js';
import { makeReport } from '../audit/report.js';
import { isOfOtherFleet, readSaved, type Saved } from '../audit/saved.js';
import { isSevereEnough, type Severity } from '../checks/catalogue/language/check.js';
import { STORE_COLLECTORS } from '../checks/catalogue/language/metrics.js';
import { describeFailures } from '../notify/ledgers.js';
import { parseDay, UNITS } from '../system/units.js';
import type { Sampler } from '../sampling/sampler.js';
import type { Snapshot } from '../sampling/snapshot.js';
import { errorCode } from '../system/failure.js';
import { listed } from '../system/format.js';
import { nowSeconds } from '../system/time.js';
import { UsageError } from '../system/usage-error.js';
import { renderReport, type Style } from '../view/layouts.js';
import { ledgersOf } from './notify.js';
import { openHistory } from './open-history.js';
import { print, replaceFile, terminal } from './output.js';
import { chooseTargets } from './target.js';
import { sampleOnce, withSampler, type Invocation } from './with-sampler.js';

export interface ReportOptions {
  json?: true;
  brief?: true;
  since?: string;
  format?: Style['format'];
  profile?: string;
  compare?: string;
  save?: string;
  quiet?: true;
  ignorePause?: true;
  failOn?: Severity;
}

const EXIT_CODES = { findings: 2, unseen: 3 };
const PROGRESS_MS = 1000;

export async function report(invocation: Invocation, options: ReportOptions): Promise<void> {
  const {
    json,
    brief,
    format = json || brief ? 'json' : 'text',
    profile,
    compare,
    save,
    quiet,
    ignorePause,
    failOn,
  } = options;
  if (json && format !== 'json') throw new UsageError(`--json and --format ${format} cannot both be given`);
  if (brief && format !== 'json') throw new UsageError(`--brief is JSON, and cannot be given with --format ${format}`);
  if (options.since !== undefined && compare !== undefined)
    throw new UsageError('--since and --compare cannot both be given');
  const since = options.since === undefined ? undefined : parseSince(options.since);
  if (compare === '' || save === '') throw new UsageError('--compare and --save each need the name of a file');
  // The report lists each failing collector itself.
  if (invocation.settings['log.level'] === 'info') invocation.log.level = 'error';

  const compared = compare === undefined ? undefined : (readOwn(compare, invocation) ?? null);
  const isReplacing = save !== undefined && checkWritable(save) && save !== compare;
  const replaced = isReplacing ? readOwn(save, invocation) : undefined;
  const sample = process.stderr.isTTY && !quiet ? sampleWithProgress : sampleOnce;
  const auditor = openHistory(invocation.settings, 'report');
  const snapshot = await withSampler(invocation, { command: 'report', auditor, ignorePause }, sample);
  const { shown, toSave } = makeReport(snapshot, invocation.settings.policy, auditor, {
    compared,
    replaced,
    profile,
    since,
  });
  const ledgers = ledgersOf(invocation.settings, auditor)?.readAll(snapshot.roots);
  ledgers?.markFindings(shown.audit);
  shown.audit.notices.push(...describeFailures(ledgers?.failures ?? []));
  const wasRead = await print(renderReport(shown, { format, quiet, brief, terminal: terminal() }));
  if (save !== undefined) {
    // If nobody read this report, the next one must show the same changes.
    if (quiet && !wasRead) throw new UsageError(`nothing read the output, so ${save} was left as it is`);
    replaceFile(save, renderJson(toSave.audit, toSave.past, true));
  }
  if (failOn) process.exitCode = exitCode(shown.audit, failOn);
}

function readOwn(file: string, { settings }: Invocation): Saved | undefined {
  const saved = readSaved(file);
  const targets = chooseTargets(settings, {
    demoRoot: settings.demo ? 'demo' : undefined,
    ignorePause: false,
    command: 'report',
  });
  const roots = targets.map(({ rootName: name, root }) => ({ name, path: root }));
  if (!saved || !isOfOtherFleet(saved, roots)) return saved;
  const [first] = saved.roots;
  throw new UsageError(
    `${file} is a report of another fleet, at ${listed(saved.roots.map((root) => root.path))}. It was left as it is; ` +
      `name another file, or if that home has moved, give --hermes.home ${first?.root ?? 'NAME'}=DIR`,
  );
}

/** Throws before the sample if the file cannot be saved. Returns whether it already has content. */
function checkWritable(file: string): boolean {
  let stats: fs.Stats | undefined;
  try {
    fs.accessSync(path.dirname(file), fs.constants.W_OK);
    stats = fs.lstatSync(file, { throwIfNoEntry: false });
  } catch (error) {
    throw new UsageError(`cannot write ${file} (${errorCode(error) ?? 'error'})`);
  }
  if (stats?.isFile() === false) throw new UsageError(`cannot write ${file} (not a regular file)`);
  return Boolean(stats?.size);
}

function parseSince(typed: string): number {
  const seconds = UNITS.seconds.parse(typed.trim());
  const day = parseDay(typed.trim());
  const time = day ? Date.parse(`${day.day}T00:00`) / 1000 : nowSeconds() - (seconds ?? NaN);
  if (!(time < nowSeconds()))
    throw new UsageError(
      `--since is ${JSON.stringify(typed)}: expected a time that is past, such as 7d, 36h or 2027-03-01`,
    );
  return time;
}

function exitCode({ findings, unseen }: Audit, failOn: Severity): number {
  if (findings.some((finding) => isSevereEnough(finding, failOn))) return EXIT_CODES.findings;
  return unseen.some(({ collector }) => ['discovery', ...STORE_COLLECTORS].includes(collector)) ? EXIT_CODES.unseen : 0;
}

async function sampleWithProgress(sampler: Sampler): Promise<Snapshot> {
  const { stderr } = process;
  let shown = '';
  const timer = setInterval(() => {
    const { done, total } = sampler.progress;
    shown = `Sampling: ${done} of ${total} done`;
    stderr.write(`\r${shown}`);
  }, PROGRESS_MS).unref();
  try {
    return await sampleOnce(sampler);
  } finally {
    clearInterval(timer);
    if (shown) stderr.write(`\r${' '.repeat(shown.length)}\r`);
  }
}
