import fs from 'node:fs';
import { logLine, modelCall, toolCall } from '../src/demo/chats.js';
import { MIB } from '../src/system/files.js';
import { prose } from './text.js';

/** The lines of a turn with one call of a tool, of the kinds and lengths that a real gateway logs. */

const SESSION = '20270104_010343_6a68e1c8';
const TURNS_PER_BLOCK = 300;
const words = prose(1000);
const text = (length: number): string => words('user').replaceAll('\n', ' ').padEnd(length).slice(0, length);

function turnAt(at: number, turn: number): Record<keyof typeof MIB_OF, string> {
  const info = (logger: string, message: string): string => logLine(at, logger, message, undefined, 'INFO');
  const inbound = info('gateway.run', `inbound message: platform=telegram ${text(80)}`);
  const reply = info('gateway.run', `response ready: ${text(60)}`) + info('gateway.platforms.base', text(45));
  const call = logLine(...modelCall(at, 1 + turn / 10, SESSION));
  const start = info('agent.turn_context', `conversation turn: ${text(130)}`);
  const end = info('agent.conversation_loop', `Turn ended: ${text(200)}`);
  const tool = logLine(...toolCall(at, `tool_${turn % 12}`, turn % 7 > 0, SESSION));
  const failure = logLine(...toolCall(at, 'patch', false, SESSION)).replace('\n', `${text(180)}\n`);
  return {
    agent: inbound + start + call + tool + call + end + reply,
    gateway: inbound + reply,
    errors: failure + logLine(at, `plugins.p${turn % 5}`, text(100)),
  };
}

const MIB_OF = { agent: 5, gateway: 3, errors: 2 };

/** Rotates the three logs, and writes 10 MiB of new lines. */
export function fillLogs(home: string): void {
  fs.mkdirSync(`${home}/logs`, { recursive: true });
  const turns = Array.from({ length: TURNS_PER_BLOCK }, (_, turn) => turnAt(Date.now() / 1000, turn));
  for (const name of ['agent', 'gateway', 'errors'] as const) {
    const file = `${home}/logs/${name}.log`;
    const block = turns.map((lines) => lines[name]).join('');
    if (fs.existsSync(file)) fs.renameSync(file, `${file}.1`);
    fs.writeFileSync(file, block.repeat(Math.ceil((MIB_OF[name] * MIB) / block.length)));
  }
}
