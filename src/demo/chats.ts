import fs from 'node:fs';
import { dirname } from 'node:path';
import { TOOL_LOGGER } from '../hermes/logs/follow.js';
import { HOUR, MINUTE, nowSeconds } from '../system/time.js';
import { ordinaryCalls } from './calls.js';
import { configText, profileHome, writeFiles } from './home.js';
import { Writer } from './writer.js';

const FALLBACK_MODEL = 'example/omega-4';

/** A line of one of Hermes's logs, in this host's time. */
export function logLine(at: number, logger: string, message: string, session?: string, level = 'ERROR'): string {
  const time = new Date(1000 * at).toLocaleString('sv-SE');
  return `${time},000 ${level}${session ? ` [${session}]` : ''} ${logger}: ${message}\n`;
}

/** The file's time tells its writer's zone, so it is that of the line. */
export function addLogLine(file: string, ...line: Parameters<typeof logLine>): void {
  const [at] = line;
  fs.mkdirSync(dirname(file), { recursive: true });
  fs.appendFileSync(file, logLine(...line));
  fs.utimesSync(file, at, at);
}

/** What `agent.log` has for a call of the model that took this long. */
export function modelCall(at: number, seconds: number, session = 'chat'): Parameters<typeof logLine> {
  const message = `API call #1: model=example/alpha-1 provider=example in=900 out=40 total=940 latency=${seconds.toFixed(1)}s`;
  return [at, 'agent.conversation_loop', message, session, 'INFO'];
}

export function toolCall(at: number, tool: string, worked: boolean, session = 'chat'): Parameters<typeof logLine> {
  return worked
    ? [at, TOOL_LOGGER, `tool ${tool} completed (0.12s, 80 chars)`, session, 'INFO']
    : [at, TOOL_LOGGER, `Tool ${tool} returned error (0.12s): no such file`, session, 'WARNING'];
}

/** A message in a chat, and its answer after this many seconds. With none it stays unanswered. */
export function addTurn({ store }: Writer, session: string, at: number, seconds?: number): void {
  store.prepare("INSERT OR IGNORE INTO sessions (id, source, started_at) VALUES (?, 'telegram', ?)").run(session, at);
  const add = store.prepare('INSERT INTO messages (session_id, role, content, timestamp) VALUES (?, ?, ?, ?)');
  add.run(session, 'user', 'How is it going?', at);
  if (seconds !== undefined) add.run(session, 'assistant', 'Well.', at + seconds);
}

/** A message that a provider refuses, as it does once a key is revoked. */
export function addRefusedTurn(home: string, writer: Writer, session: string, at: number): void {
  addTurn(writer, session, at);
  addLogLine(
    `${home}/logs/errors.log`,
    at + 1,
    'agent.conversation_loop',
    'Non-retryable client error: Error code: 401',
    session,
  );
}

/** Birch answers, dogwood's key was revoked two hours ago, and pine has lived on its fallback for five. */
export function addChats(root: string): void {
  const now = nowSeconds();
  for (const name of ['birch', 'dogwood', 'pine']) {
    const home = profileHome(root, name);
    const writer = new Writer(`${home}/state.db`);
    for (let hours = 9; hours > 0; hours--) {
      const at = now - hours * HOUR + 20 * MINUTE;
      if (name === 'dogwood' && hours <= 3) {
        addRefusedTurn(home, writer, 'chat', at);
        continue;
      }
      const seconds = 4 + ((7 * hours) % 20);
      addTurn(writer, 'chat', at, seconds);
      addLogLine(`${home}/logs/agent.log`, ...modelCall(at + 1, seconds - 2));
      addLogLine(`${home}/logs/agent.log`, ...toolCall(at + 2, hours % 2 ? 'terminal' : 'read_file', hours !== 4));
      const fallback = name === 'pine' && hours <= 5 && { ...ordinaryCalls(2, 9000, 9), model: FALLBACK_MODEL };
      writer.spend({ session: 'chat', at, ...ordinaryCalls(2, 9000), ...fallback });
    }
    if (name === 'pine') {
      writer.store.exec(
        `UPDATE sessions SET model_config = '{"gateway_runtime": {"fallback_active": true}}' WHERE id = 'chat'`,
      );
      writeFiles(home, {
        'config.yaml': `${configText()}fallback_providers:\n  - { provider: other, model: ${FALLBACK_MODEL} }\n`,
      });
    }
    writer.close();
  }
}
