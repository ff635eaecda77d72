import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { AGENT, TOOL_LOGGER } from './follow.js';

/** What a logger's name says of the part that it speaks for. */

/** Where a gateway loads a plugin for a second profile, the logger's name has a digest of that profile's folder. */
const DIGEST = /__home_([\da-f]{12})/;

export function digestOfHome(home: string): string {
  return createHash('sha256').update(fs.realpathSync.native(home)).digest('hex').slice(0, 12);
}

export const digestIn = (logger: string): string | undefined => DIGEST.exec(logger)?.[1];
export const withoutDigest = (logger: string): string => logger.replace(DIGEST, '');
export const isOfPlugin = (logger: string): boolean => logger.startsWith('hermes_plugins.');

const BEFORE_PLATFORM = /^(?:hermes_plugins\.(?:platforms__)?|(?:plugins|gateway)\.platforms\.)/;
/** Any other SDK's name begins with its platform's. */
const SDKS: [RegExp, string][] = [
  [/^lark/, 'feishu'],
  [/^(?:mau|mautrix|nio)\b/, 'matrix'],
  [/^botpy\b/, 'qqbot'],
  [/^linebot\b/, 'line'],
];

/** Which of these platforms has this adapter or SDK. */
export function platformOf(logger: string, platforms: string[]): string | undefined {
  const rest = logger.toLowerCase().replace(BEFORE_PLATFORM, '');
  const name = `${SDKS.find(([start]) => start.test(rest))?.[1] ?? rest}.`.replace(/\W/g, '_');
  const fits = (platform: string): boolean => name.startsWith(`${platform.toLowerCase().replace(/\W/g, '_')}_`);
  // `whatsapp_cloud` is not `whatsapp`.
  return platforms.filter(fits).sort((a, b) => b.length - a.length)[0];
}

/** By these, the findings that can explain a logger's warnings are known. The first that matches counts. */
const TOPIC_OF = {
  tools: (logger: string) => logger === TOOL_LOGGER,
  model: (logger: string) => AGENT.test(logger),
  store: (logger: string) => /^(?:hermes_state|gateway\.session)/.test(logger),
  gateway: (logger: string) => /^gateway\b/.test(logger),
  cron: (logger: string) => /^cron\b/.test(logger),
  mcp: (logger: string) => /^(?:tools\.)?mcp/.test(logger),
  config: (logger: string) => logger.startsWith('hermes_cli.config'),
};
export const TOPICS = [...Object.keys(TOPIC_OF), 'platform', 'other'];

export function topicOf(logger: string, platforms: string[]): string {
  if (platformOf(logger, platforms)) return 'platform';
  return Object.entries(TOPIC_OF).find(([, holds]) => holds(logger))?.[0] ?? 'other';
}
