import fs from 'node:fs';
import { ifReadable } from '../system/failure.js';
import { readProc, visiblePids } from './linux/proc.js';
import { runTool } from './macos.js';
import { isMacos } from './os.js';

/** The running processes whose command line has this text in it. On macOS a word with a space reads as two. */
export function commandLines(text: string): { pid: number; words: string[] }[] {
  if (!isMacos()) {
    return visiblePids().flatMap((pid) => {
      const line = readProc(`${pid}/cmdline`);
      return line?.includes(text) ? { pid, words: line.split('\0').filter(Boolean) } : [];
    });
  }
  const listing = ifReadable(() => runTool('ps', ['-A', '-ww', '-o', 'pid=', '-o', 'command='])) ?? '';
  return listing.split('\n').flatMap((line) => {
    const [pid, ...words] = line.trim().split(/\s+/);
    return line.includes(text) ? { pid: Number(pid), words } : [];
  });
}

export interface ProcessContext {
  user: number | undefined;
  /** The values may be secrets. */
  environment: Partial<Record<string, string>> | undefined;
  folder: string | undefined;
  /** Before a path of that process's, this leads to the same file. */
  view: string;
  hasEnded: boolean;
}

export function contextOf(pid: number): ProcessContext {
  const pairs = readProc(`${pid}/environ`)
    ?.split('\0')
    .map((pair) => pair.split(/=(.*)/s, 2) as [string, string]);
  return {
    user: ifReadable(() => fs.statSync(`/proc/${pid}`).uid),
    environment: pairs && Object.fromEntries(pairs),
    folder: ifReadable(() => fs.readlinkSync(`/proc/${pid}/cwd`)),
    view: `/proc/${pid}/root`,
    hasEnded: !isMacos() && !readProc(`${pid}/cmdline`),
  };
}
