import { pino, type Logger } from 'pino';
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
  const pairs = Object.entries({ time, level, msg, ...rest }).map(([key, value]) => {
    const text = String(value);
    return `${key}=${/^[\w.,:/@+-]+$/.test(text) ? text : JSON.stringify(text)}`;
  });
  return `${pairs.join(' ')}\n`;
}
