import { isMacos } from '../platform/os.js';
import { isRunning } from '../platform/processes.js';
import { ifReadable } from '../system/failure.js';
import { entryExists, listFolder, statIfPresent } from '../system/files.js';
import { asMapping, asNumber, sum } from '../system/values.js';
import { treeSize } from '../system/walk.js';
import { readJsonFile } from './formats.js';

export const OPENCLAW_STATES = ['abandoned', 'configured', 'running'] as const;
export const OPENCLAW_FOLDER_NAMES = ['.openclaw', '.clawdbot', '.moltbot'];
export const OPENCLAW_CONFIGS = ['openclaw.json', 'clawdbot.json', 'moltbot.json'];

const SHARED_DATABASE = 'state/openclaw.sqlite';
const SIGNS_OF_USE = [...OPENCLAW_CONFIGS, SHARED_DATABASE];

export interface OpenClaw {
  state: (typeof OPENCLAW_STATES)[number];
  bytes: number;
}

export function findOpenClaw(candidates: string[]): string | undefined {
  return candidates.find((candidate) => statIfPresent(candidate)?.isDirectory());
}

export function readOpenClaw(folder: string): OpenClaw {
  const isConfigured = SIGNS_OF_USE.some((file) => entryExists(`${folder}/${file}`));
  return {
    state: hasLiveGateway(folder) ? 'running' : isConfigured ? 'configured' : 'abandoned',
    bytes: historyBytes(folder),
  };
}

function children(folder: string, pattern = /^/): string[] {
  return listFolder(folder).flatMap(({ name }) => (pattern.test(name) ? `${folder}/${name}` : []));
}

function hasLiveGateway(folder: string): boolean {
  const locks = children(`${folder}/tmp`, /^openclaw/).flatMap((locksFolder) =>
    children(locksFolder, /^gateway\..+\.lock$/),
  );
  return locks.some((lock) => {
    const file = ifReadable(() => readJsonFile(lock));
    const { pid, startTime, role = 'gateway' } = asMapping(file?.value);
    // Its figure is known to be the same as Hermes's only on Linux.
    const started = isMacos() ? undefined : asNumber(startTime);
    return (
      role === 'gateway' && isRunning({ pid: asNumber(pid) ?? 0, startTime: started, writtenAt: file?.writtenAt ?? 0 })
    );
  });
}

function historyBytes(folder: string): number {
  const agents = children(`${folder}/agents`);
  const databases = [`${folder}/${SHARED_DATABASE}`, ...agents.map((agent) => `${agent}/agent/openclaw-agent.sqlite`)];
  const sessionFolders = [folder, ...agents].map((owner) => `${owner}/sessions`);
  return sum([...databases.flatMap((file) => [file, `${file}-wal`, `${file}-shm`]), ...sessionFolders].map(treeSize));
}
