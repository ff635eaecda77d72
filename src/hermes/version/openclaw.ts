import fs from 'node:fs';
import path from 'node:path';
import { ifReadable } from '../../system/failure.js';
import { cachedReader, entryExists, MIB } from '../../system/files.js';
import { asMapping, asText } from '../../system/values.js';
import { readJsonFile } from '../formats.js';
import { OPENCLAW_CONFIGS } from '../openclaw.js';

/** `2026.9.6-beta.2` comes before `2026.9.6`, and its correction `2026.9.6-1` after. */
const VERSION = /^v?(\d{4})\.(\d{1,4})\.(\d{1,4})(?:-(\d{1,4})|[-.]([a-z][\w.-]{0,31}))?$/;

/** The config is JSON5 and may hold secrets, so this one value is all that is taken from it. */
const readLastWriter = cachedReader(
  MIB,
  (text) => /^(?![ \t]*\/\/).*?\blastTouchedVersion["']?\s*:\s*["']([\w.-]+)["']/m.exec(text)?.[1],
);

/** The newer of the version that last wrote the config and that of the package behind the `openclaw` command. */
export function readOpenClawVersion(folder: string): string | undefined {
  const config = OPENCLAW_CONFIGS.map((name) => `${folder}/${name}`).find(entryExists);
  if (config === undefined) return undefined;
  const [written, installed] = [ifReadable(() => readLastWriter(config)), packageVersion()].map((text) =>
    text && VERSION.test(text) ? text : undefined,
  );
  return written && installed && isNewerOpenClaw(installed, written) ? installed : (written ?? installed);
}

/** npm links the command to a file at the top of the package. It is never run. */
function packageVersion(): string | undefined {
  const commands = (process.env.PATH ?? '').split(path.delimiter).map((folder) => path.join(folder, 'openclaw'));
  const script = commands.map((command) => ifReadable(() => fs.realpathSync.native(command))).find(Boolean);
  const manifest = asMapping(script && ifReadable(() => readJsonFile(`${path.dirname(script)}/package.json`))?.value);
  return manifest.name === 'openclaw' ? asText(manifest.version) : undefined;
}

/** Undefined where either is no version. Two prereleases of one release count as equal. */
export function isNewerOpenClaw(candidate: string, installed: string): boolean | undefined {
  const [one, other] = [candidate, installed].map((text) => {
    const [whole, year, month, patch, correction = 0, prerelease] = VERSION.exec(text) ?? [];
    return whole && [year, month, patch, prerelease ? -1 : correction].map(Number);
  });
  if (!one || !other) return undefined;
  return (one.map((part, position) => part - (other[position] ?? 0)).find(Boolean) ?? 0) > 0;
}
