import type { Sample } from '../collectors/collector.js';
import type { Result, Snapshot } from '../sampling/snapshot.js';
import { HOUR } from '../system/time.js';
import { HISTORY_SECONDS } from './store.js';

/** The demo's last month, as samples that the judge and the history take like any others. */

const DAYS = 30;
const DAYS_SWITCHED_OFF = [11, 12];
/** Spend and messages by the day need none, as the stores date them. */
const COLLECTORS = ['discovery', 'files', 'store', 'memory', 'gateway', 'answers'];
/** The stores were filled at an even rate, and these grew with them. */
const GROWING =
  /^(?:store_size_bytes|(?:\w+_)?messages|fts_(?:expected_)?documents|memory_(?:characters|used_percent))$/;
/** One profile lost its chat platform for a few hours. */
const OUTAGE = { profile: 'oak', hours: [126, 125, 123] };

/** Gives those samples once: before the first that has all that they are made from. */
export function demoPast(): (snapshot: Snapshot) => Snapshot[] {
  let isDone = false;
  return (snapshot) => {
    if (isDone || snapshot.pending.some(({ collector }) => COLLECTORS.includes(collector))) return [];
    isDone = true;
    const days = Array.from({ length: DAYS }, (_, day) => day + 1).filter((day) => !DAYS_SWITCHED_OFF.includes(day));
    const hours = [...days.map((day) => 24 * day), ...OUTAGE.hours, 22, 20, 18, 16, 14, 12, 10, 8, 6, 4, 2, 1];
    return hours.sort((a, b) => b - a).map((ago) => hoursBefore(snapshot, ago));
  };
}

function hoursBefore(snapshot: Snapshot, hours: number): Snapshot {
  const takenAt = snapshot.takenAt - hours * HOUR;
  const results = snapshot.results.flatMap((result): Result | [] => {
    if (!COLLECTORS.includes(result.collector)) return [];
    const samples = result.samples.flatMap((sample) => {
      const value = valueThen(sample, result, hours);
      return value === undefined ? [] : { ...sample, value };
    });
    return { ...result, samples, past: undefined, succeededAt: takenAt, oldestAt: undefined };
  });
  return { ...snapshot, takenAt, results, pending: [] };
}

/** Today's other faults began since the last of these samples. */
function valueThen({ name, value, labels }: Sample, { collector, profile }: Result, hours: number): number | undefined {
  if (collector === 'gateway') {
    const isCut = profile === OUTAGE.profile && OUTAGE.hours.slice(0, -1).includes(hours);
    return name === 'gateway_chat_platforms' ? Number(labels?.state === 'connected' && !isCut) : undefined;
  }
  if (collector === 'answers')
    return name === 'turns' && labels?.outcome === 'answered'
      ? Math.round(value * (1 + Math.sin(hours) / 3))
      : undefined;
  if (/wal_|timestamp/.test(name)) return undefined;
  const grown = value * (1 - (hours * HOUR) / HISTORY_SECONDS);
  return GROWING.test(name) ? (name.endsWith('percent') ? grown : Math.round(grown)) : value;
}
