import fs from 'node:fs';
import path from 'node:path';
import { pidExists } from '../platform/processes.js';
import { errorCode, ifReadable } from '../system/failure.js';
import { UsageError } from '../system/usage-error.js';
import type { Terminal } from '../view/text.js';

/** Writes all of the text to standard output, or fails. A reader that stops early, such as `head`, is no fault, and gives false. */
export async function print(text: string | Buffer): Promise<boolean> {
  try {
    // For a file, Node's stream takes a short write for a whole one.
    if (fs.fstatSync(process.stdout.fd).isFile()) fs.writeFileSync(process.stdout.fd, text);
    else
      await new Promise((resolve, reject) => process.stdout.write(text, (error) => (error ? reject : resolve)(error)));
    return true;
  } catch (error) {
    if (errorCode(error) !== 'EPIPE') throw new UsageError(`cannot write the output (${errorCode(error) ?? 'error'})`);
    return false;
  }
}

/** By rename, so that no reader sees half a file. write-file-atomic would put a short write in place on a full disk. */
export function replaceFile(file: string, text: string | Buffer, mode?: number): void {
  const draft = `${file}.${process.pid}.tmp`;
  try {
    const before = fs.lstatSync(file, { throwIfNoEntry: false });
    if (before?.isFile() === false) throw new Error('not a regular file');
    removeLeftDrafts(file);
    const kept = mode ?? before?.mode;
    fs.writeFileSync(draft, text, { flag: 'wx', flush: true, mode: kept });
    // The umask may have taken bits from the mode.
    if (kept !== undefined) fs.chmodSync(draft, kept);
    if (before && process.geteuid?.() === 0) ifReadable(() => fs.chownSync(draft, before.uid, before.gid));
    fs.renameSync(draft, file);
  } catch (error) {
    if (fs.existsSync(draft)) fs.rmSync(draft);
    throw new UsageError(`cannot write ${file} (${errorCode(error) ?? (error as Error).message})`);
  }
}

/** Removes the drafts of this file that killed runs have left. */
function removeLeftDrafts(file: string): void {
  const folder = path.dirname(file);
  const prefix = `${path.basename(file)}.`;
  for (const name of ifReadable(() => fs.readdirSync(folder)) ?? []) {
    const pid = Number(name.startsWith(prefix) && /^(\d+)\.tmp$/.exec(name.slice(prefix.length))?.[1]);
    if (pid === process.pid || (pid > 0 && !pidExists(pid))) ifReadable(() => fs.unlinkSync(path.join(folder, name)));
  }
}

const WIDEST = 120;

export function terminal(): Terminal {
  const { isTTY, columns } = process.stdout as Partial<typeof process.stdout>;
  const color = isTTY === true && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  return { columns: Math.min(columns || 80, WIDEST), color };
}
