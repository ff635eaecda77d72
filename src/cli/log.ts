import logfmt from 'logfmt';
import { pino, type Logger } from 'pino';
import { spellOutControls } from '../system/text.js';
import type { Settings } from './settings.js';

export function createLog({ 'log.level': level, 'log.format': format }: Settings): Logger {
  return pino(
    {
      level,
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
    },
    { write: (line) => void process.stderr.write(format === 'json' ? line : toLogfmt(line)) },
  );
}

function toLogfmt(json: string): string {
  const { time, level, msg, ...rest } = JSON.parse(json) as Record<string, unknown>;
  const pairs = Object.entries({ time, level, msg, ...rest });
  // The library leaves line breaks and control characters as they are.
  const oneLine = (value: unknown): string => spellOutControls(String(value)).replace(/\s/g, ' ');
  return `${logfmt.stringify(Object.fromEntries(pairs.map(([key, value]) => [key, oneLine(value)])))}\n`;
}
