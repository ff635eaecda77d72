import type { Connection } from '../../sqlite/driver.js';
import { parkedServers, type LogEvent } from '../logs/events.js';
import { checksumOf } from '../logs/follow.js';

/** What the store says of MCP servers that Hermes has parked. */

/** A first look for their tools goes back this far. */
export const TOOL_ROWS = 5000;

/** A call of a tool that is gone leaves a row too. */
const WORKING_TOOLS = `SELECT tool_name, max(timestamp) FROM messages NOT INDEXED
  WHERE id > ? AND role = 'tool' AND tool_name GLOB 'mcp__*'
    AND content NOT LIKE '{"error"%' AND content NOT LIKE 'Tool ''%'' does not exist%' GROUP BY 1`;

/** When each MCP tool last worked, in the rows after this one. */
export function readToolUses(connection: Connection, afterId: number): Record<string, number> {
  return Object.fromEntries(connection.prepare<[number], [string, number]>(WORKING_TOOLS).raw().all(afterId));
}

/** After /reload-mcp Hermes logs no revival, so a tool that has worked stands in for one. */
export function revivalsByUse(usedAt: Record<string, number>, configured: string[], events: LogEvent[]): LogEvent[] {
  const parked = parkedServers(events);
  return Object.entries(usedAt).flatMap(([tool, at]) => {
    const spelled = configured.find((name) => tool.startsWith(`mcp__${name.replace(/\W/g, '_')}__`));
    const about = checksumOf(spelled ?? tool.split('__')[1] ?? '');
    return at > (parked.get(about) ?? Infinity) ? { at, kind: 'revived', about } : [];
  });
}
