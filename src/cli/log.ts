import logfmt from 'logfmt';
import { MIB } from '../system/files.js';
import { spellOutControls } from '../system/text.js';
import type { Settings } from './settings.js';

const LEVELS = ['debug', 'info', 'warn', 'error'] as const;
type Level = (typeof LEVELS)[number];

export type Logger = Record<Level, (message: string, fields?: Record<string, unknown>) => void> & { level: Level };

export function createLog({ 'log.level': least, 'log.format': format }: Settings): Logger {
  const at =
    (level: Level): Logger[Level] =>
    (msg, fields) => {
      // Where nobody reads the log, its lines must not pile up in memory.
      if (LEVELS.indexOf(level) < LEVELS.indexOf(log.level) || process.stderr.writableLength > MIB) return;
      const entry = { time: new Date().toISOString(), level, msg, ...fields };
      process.stderr.write(`${format === 'json' ? JSON.stringify(entry) : toLogfmt(entry)}\n`);
    };
  const log: Logger = { level: least, debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
  return log;
}

/** The library leaves line breaks and control characters as they are. */
function toLogfmt(entry: Record<string, unknown>): string {
  const given = Object.entries(entry).filter(([, value]) => value !== undefined);
  const plain = (value: unknown): string => spellOutControls(String(value)).replace(/\s/g, ' ');
  return logfmt.stringify(Object.fromEntries(given.map(([key, value]) => [key, plain(value)])));
}
