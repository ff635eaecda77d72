import { HOME_PARTS, type HomePart } from '../hermes/disk-parts.js';
import { capitalise } from '../system/text.js';
import { figuresOf, labelOf, series, share, type Figure } from './figure.js';
import type { Readings } from './readings.js';

const [memory, skills, config] = [figuresOf('memory'), figuresOf('skills'), figuresOf('config')];
const [gateway, cron, usage, disk] = [figuresOf('gateway'), figuresOf('cron'), figuresOf('usage'), figuresOf('disk')];
const hasTotal = true;

const used = (file: string, name: [string, string]) =>
  memory(name, 'percent', series('memory_used_percent', { file }), {
    alerts: ['HermesMemoryNearlyFull'],
    alertLabels: { file },
  });

export const MEMORY = {
  memory_percent: used('memory', ['MEMORY.md used', 'Memory']),
  memory_characters: memory(
    ['MEMORY.md characters', 'Memory chars'],
    'count',
    series('memory_characters', { file: 'memory' }),
  ),
  user_percent: used('user', ['USER.md used', 'User']),
  user_characters: memory(['USER.md characters', 'User chars'], 'count', series('memory_characters', { file: 'user' })),
  skills: skills('Skills', 'count', series('skills'), { hasTotal, alerts: ['HermesSkillsDropped'] }),
  skills_bytes: skills(['Size of the skills', 'Size of skills'], 'bytes', series('skills_size_bytes'), { hasTotal }),
};

function compression(readings: Readings): string | undefined {
  const isOn = readings.value('compression_enabled');
  return isOn === undefined ? undefined : isOn ? 'on' : 'off';
}

export const CONFIG = {
  model: config('Model', 'text', labelOf('model_info', 'model'), { alerts: ['HermesRetiredModelInUse'] }),
  provider: config('Provider', 'text', labelOf('model_info', 'provider')),
  config_version: config('Config version', 'count', series('config_version'), { alerts: ['HermesConfigDrift'] }),
  compression: config('Compression', 'text', { read: compression }, { alerts: ['HermesCompressionDisabled'] }),
};

function gatewayState(readings: Readings): string | undefined {
  if (readings.value('gateway_stopped') === 1) return 'stopped';
  const isUp = readings.value('gateway_up');
  if (isUp === undefined) return undefined;
  if (!isUp) return 'down';
  if (readings.value('gateway_responsive') === 0) return 'stuck';
  if (readings.value('gateway_chat_platforms', { state: 'connected' }) === 0) return 'deaf';
  return readings.value('gateway_process_visible') === 0 ? 'up by heartbeat' : 'up';
}

const failedJobs = (readings: Readings): number | undefined =>
  readings.value('cron_jobs') === undefined ? undefined : (readings.value('cron_job_failed') ?? 0);

export const WORK = {
  gateway: gateway(
    'Gateway',
    'text',
    { read: gatewayState },
    { alerts: ['HermesGatewayDown', 'HermesGatewayHostDown', 'HermesGatewayUnresponsive', 'HermesGatewayDeaf'] },
  ),
  gateway_host: gateway(
    ['Served by the gateway of', 'Served by'],
    'text',
    labelOf('gateway_served_by', 'host_profile'),
  ),
  gateway_heartbeat_at: gateway(
    ['Its last heartbeat', 'Heartbeat'],
    'time',
    series('gateway_heartbeat_timestamp_seconds'),
  ),
  scheduled_jobs: cron(['Jobs scheduled', 'Jobs'], 'count', series('cron_jobs', { state: 'scheduled' }), { hasTotal }),
  paused_jobs: cron(['Jobs paused', 'Paused'], 'count', series('cron_jobs', { state: 'paused' }), { hasTotal }),
  failed_jobs: cron(
    ['Jobs whose last run failed', 'Failed'],
    'count',
    { read: failedJobs },
    { hasTotal, alerts: ['HermesCronJobFailed'] },
  ),
  last_tick_at: cron(['Last tick of cron', 'Last tick'], 'time', series('cron_heartbeat_timestamp_seconds'), {
    alerts: ['HermesCronTickerStale'],
  }),
};

const week = { window: '7d' };
const tokens = (kind: string) => series('session_tokens', { ...week, kind });

function inputTokens(readings: Readings): number | undefined {
  const all = readings.value('session_tokens', week);
  return all === undefined ? undefined : all - (tokens('output').read(readings) ?? 0);
}

export const SPEND = {
  week_cost_usd: usage(['Cost', 'Cost 7d'], 'usd', series('session_cost_usd', week), {
    hasTotal,
    alerts: ['HermesDailyCostHigh'],
  }),
  week_tokens: usage(['Tokens', 'Tokens 7d'], 'tokens', series('session_tokens', week), { hasTotal }),
  week_unpriced_tokens: usage(['Tokens with no price', 'Unpriced'], 'tokens', series('session_unpriced_tokens', week), {
    hasTotal,
  }),
  week_api_calls: usage(['API calls', 'Calls'], 'count', series('session_api_calls', week), { hasTotal }),
  week_cache_ratio: usage(
    ['Input read from the cache', 'Cached'],
    'ratio',
    share(tokens('cache_read'), { read: inputTokens }),
  ),
};

/** A part whose walk was cut short is absent, and a sum without it would be too small. */
const homeBytes = (readings: Readings): number | undefined =>
  readings.all('home_part_bytes').length === HOME_PARTS.length ? readings.value('home_part_bytes') : undefined;

const parts = HOME_PARTS.map((part) => [
  `home_${part}_bytes`,
  disk(capitalise(part), 'bytes', series('home_part_bytes', { part }), {
    hasTotal,
    alerts: ['HermesHomePartLarge'],
    alertLabels: { part },
  }),
]);

export const DISK = {
  home_bytes: disk(['Whole folder', 'Folder'], 'bytes', { read: homeBytes }, { hasTotal }),
  ...(Object.fromEntries(parts) as Record<`home_${HomePart}_bytes`, Figure<number>>),
};
