import { HOME_PARTS, type HomePart } from '../hermes/disk.js';
import { capitalise } from '../system/text.js';
import { figuresOf, labelOf, series, share, type Figure, type Source } from './figure.js';
import type { Readings } from './readings.js';

const memory = figuresOf('memory');
const skills = figuresOf('skills');
const config = figuresOf('config');
const gateway = figuresOf('gateway');
const cron = figuresOf('cron');
const usage = figuresOf('usage');
const disk = figuresOf('disk');
const hasTotal = true;

const used = (file: string, name: [string, string]) =>
  memory(name, 'percent', series('memory_used_percent', { file }), {
    alerts: ['HermesMemoryNearlyFull'],
    alertLabels: { file },
  });

export const MEMORY = {
  memory_percent: used('memory', ['MEMORY.md used', 'Memory']),
  memory_characters: memory('MEMORY.md characters', 'count', series('memory_characters', { file: 'memory' })),
  user_percent: used('user', ['USER.md used', 'User']),
  user_characters: memory('USER.md characters', 'count', series('memory_characters', { file: 'user' })),
  skills: skills('Skills', 'count', series('skills'), { hasTotal, alerts: ['HermesSkillsDropped'] }),
  skills_bytes: skills('Size of the skills', 'bytes', series('skills_size_bytes'), { hasTotal }),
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
  if (readings.value('gateway_profile_unserved') === 1) return 'down';
  const isUp = readings.value('gateway_up');
  if (isUp === undefined) return undefined;
  if (!isUp) return 'down';
  if (readings.value('gateway_responsive') === 0) return 'stuck';
  if (readings.value('gateway_chat_platforms', { state: 'connected' }) === 0 || readings.value('platforms_all_failing'))
    return 'deaf';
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
  gateway_host: gateway('Served by the gateway of', 'text', labelOf('gateway_served_by', 'host_profile')),
  gateway_heartbeat_at: gateway('Its last heartbeat', 'time', series('gateway_heartbeat_timestamp_seconds')),
  gateway_memory_bytes: gateway('Its memory', 'bytes', series('gateway_memory_bytes'), {
    alerts: ['HermesGatewayMemoryHigh'],
  }),
  gateway_descriptors: gateway('Its open files', 'count', series('gateway_descriptors'), {
    alerts: ['HermesGatewayDescriptorsHigh'],
  }),
  scheduled_jobs: cron(['Jobs scheduled', 'Jobs'], 'count', series('cron_jobs', { state: 'scheduled' }), { hasTotal }),
  paused_jobs: cron('Jobs paused', 'count', series('cron_jobs', { state: 'paused' }), { hasTotal }),
  failed_jobs: cron(
    'Jobs whose last run failed',
    'count',
    { read: failedJobs },
    { hasTotal, alerts: ['HermesCronJobFailed'] },
  ),
  last_tick_at: cron('Last tick of cron', 'time', series('cron_heartbeat_timestamp_seconds'), {
    alerts: ['HermesCronTickerStale'],
  }),
};

const answers = figuresOf('answers');
const turns = (outcome: string) => answers(capitalise(outcome), 'count', series('turns', { outcome }), { hasTotal });

/** Such as "auth 3, timeout 1". */
function failureClasses(readings: Readings): string | undefined {
  const classes = readings.all('provider_failures').map(({ labels, value }) => `${labels.failure ?? ''} ${value}`);
  return readings.value('turns') === undefined ? undefined : classes.join(', ') || 'none';
}

export const ANSWERS = {
  last_answer_at: answers('Last answer', 'time', series('last_answer_timestamp_seconds'), {
    alerts: ['HermesMessagesUnanswered'],
  }),
  answered_turns: turns('answered'),
  failed_turns: turns('failed'),
  unanswered_turns: turns('unanswered'),
  interrupted_turns: turns('interrupted'),
  answer_median_seconds: answers(
    'Time to an answer, median',
    'seconds',
    series('answer_seconds', { percentile: '50' }),
  ),
  answer_p95_seconds: answers('Its 95th percentile', 'seconds', series('answer_seconds', { percentile: '95' })),
  provider_failures: answers('Provider failures', 'text', { read: failureClasses }),
  fallback_ratio: answers('Calls on a fallback', 'ratio', series('fallback_ratio'), {
    alerts: ['HermesFallbackInUse'],
  }),
};

const callTime = (name: string, percentile: string) =>
  answers(name, 'seconds', series('model_call_seconds', { percentile }));

export const CALLS = {
  model_call_median_seconds: callTime('Time of a model call, median', '50'),
  model_call_p95_seconds: callTime('Its 95th percentile', '95'),
  tool_error_ratio: answers('Tool calls that failed', 'ratio', series('tool_error_ratio')),
};

/** Bounds that are closer than a cent, or than this share, are one figure. */
const NEAR = 0.01;
export const areNear = (low: number, high: number): boolean => high - low <= NEAR * Math.max(1, low);

/** The window behind each name in a figure's key. */
export const SPENT_NAMES = { day: '1d', week: '7d', month: 'month' };

/** What was spent in a window, which is unknown while its bounds are apart, and the bounds. */
function spent<Name extends keyof typeof SPENT_NAMES>(name: Name, label: [string, string], alerts: string[] = []) {
  const window = SPENT_NAMES[name];
  const [least, most] = ['least', 'most'].map((bound) => series('spent_usd', { window, bound })) as [
    Source<number>,
    Source<number>,
  ];
  function read(readings: Readings): number | undefined {
    const low = least.read(readings);
    const high = most.read(readings) ?? Infinity;
    return low !== undefined && areNear(low, high) ? low : undefined;
  }
  const keys = [`spent_${name}_least_usd`, `spent_${name}_most_usd`] as const;
  return {
    [`spent_${name}_usd`]: usage(label, 'usd', { read }, { hasTotal, alerts, bounds: keys }),
    [keys[0]]: usage(`${label[0]}, at least`, 'usd', least, { hasTotal, isHidden: true }),
    [keys[1]]: usage(`${label[0]}, at most`, 'usd', most, { hasTotal, isHidden: true }),
  } as Record<`spent_${Name}_${'' | 'least_' | 'most_'}usd`, Figure<number>>;
}

export const SPENT = {
  ...spent('day', ['In the last 24 hours', 'Spent 24h'], ['HermesDailyCostHigh']),
  ...spent('week', ['In the last 7 days', 'Spent 7d']),
  ...spent('month', ['This month', 'This month'], ['HermesMonthlyCostHigh']),
};

const week = { window: '7d' };
const tokens = (kind: string) => series('session_tokens', { ...week, kind });

function inputTokens(readings: Readings): number | undefined {
  const all = readings.value('session_tokens', week);
  return all === undefined ? undefined : all - (tokens('output').read(readings) ?? 0);
}

export const SPEND = {
  week_cost_usd: usage('Cost', 'usd', series('session_cost_usd', week), { hasTotal }),
  week_tokens: usage('Tokens', 'tokens', series('session_tokens', week), { hasTotal }),
  week_unpriced_tokens: usage('Tokens with no price', 'tokens', series('session_unpriced_tokens', week), {
    hasTotal,
  }),
  week_api_calls: usage('API calls', 'count', series('session_api_calls', week), { hasTotal }),
  week_cache_ratio: usage('Input read from the cache', 'ratio', share(tokens('cache_read'), { read: inputTokens })),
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
  disk_free_bytes: disk('Free on its disk', 'bytes', series('filesystem_free_bytes')),
  ...(Object.fromEntries(parts) as Record<`home_${HomePart}_bytes`, Figure<number>>),
};
