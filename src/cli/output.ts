import fs from 'node:fs';
import { errorCode } from '../system/failure.js';
import { UsageError } from '../system/usage-error.js';

/** Writes all of the text to standard output, or fails. A reader that stops early, such as `head`, is no fault, and gives false. */
export async function print(text: string): Promise<boolean> {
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
export function replaceFile(file: string, text: string): void {
  const draft = `${file}.${process.pid}.tmp`;
  try {
    if (fs.lstatSync(file, { throwIfNoEntry: false })?.isFile() === false) throw new Error('not a regular file');
    fs.writeFileSync(draft, text, { flag: 'wx', flush: true });
    fs.renameSync(draft, file);
  } catch (error) {
    if (fs.existsSync(draft)) fs.rmSync(draft);
    throw new UsageError(`cannot write ${file} (${errorCode(error) ?? (error as Error).message})`);
  }
}
