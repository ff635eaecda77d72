import type { Audit, ProfileRow } from '../audit/audit.js';
import { placeName } from '../audit/narrow.js';
import { counted, formatAge, formatCount, listed, UNKNOWN } from '../system/format.js';
import { DAY, HOUR } from '../system/time.js';
import { groupBy, sum } from '../system/values.js';
import { changedSettings } from '../view/sections.js';
import { formatBounds, formatChange } from '../view/values.js';
import { answeringLine, verdictLine } from '../view/verdict.js';
import { messageOf, shorten, writerOf, type Layout, type Message } from './message.js';

/** The audit in a few lines, sent whether or not anything is wrong. */

export const DIGESTS = {
  daily: { seconds: DAY, title: 'Daily', window: 'day', span: '24 hours' },
  weekly: { seconds: 7 * DAY, title: 'Weekly', window: 'week', span: '7 days' },
} as const;
export type Digest = keyof typeof DIGESTS;

const HOUR_OF_DAY = 9;
const MONDAY = 1;
const LONGEST = { message: 999, line: 190, name: 60 };
const NAMES_SHOWN = 3;

/** The first one is sent only within an hour of its time. A later one waits for a host that is off or asleep. */
export function isDigestDue(digest: Digest, sentAt: number | undefined, now: number): boolean {
  const slot = new Date(1000 * now);
  if (slot.getHours() < HOUR_OF_DAY) slot.setDate(slot.getDate() - 1);
  if (digest === 'weekly') slot.setDate(slot.getDate() - ((slot.getDay() + 7 - MONDAY) % 7));
  return slot.setHours(HOUR_OF_DAY, 0, 0, 0) / 1000 > (sentAt ?? now - HOUR);
}

/** `audit` is compared with the start of the digest's period. */
export function composeDigest(audit: Audit, digest: Digest, layout: Layout): Message {
  const write = writerOf(layout);
  const title = write(
    `${DIGESTS[digest].title} audit of ${shorten(audit.hostname, LONGEST.name)}. ${verdictLine(audit)}`,
  );
  const all = [answers(audit), spend(audit, digest), growth(audit), standing(audit), changes(audit)];
  const lines = (longest: number): string[] => all.flatMap((line) => (line ? write(shorten(line, longest)) : []));
  let longest = LONGEST.line;
  const compose = (): Message => messageOf('digest', title, lines(longest).join('\n') || 'There are no figures.');
  while (longest > 0 && Buffer.byteLength(compose().text) > Math.min(LONGEST.message, layout.limit)) longest -= 10;
  return compose();
}

/** The profiles with the most of something, such as "ada 12 and bo 3". */
function leaders(
  audit: Audit,
  of: (row: ProfileRow) => number | null | undefined,
  format: (value: number) => string | undefined,
): string {
  const rows = audit.profiles.map((row) => ({ row, value: of(row) ?? 0 })).filter(({ value }) => value > 0);
  const names = rows
    .sort((a, b) => b.value - a.value)
    .map(({ row, value }) => `${placeName(audit, row)} ${format(value) ?? ''}`);
  return audit.profiles.length > 1 && rows.length > 0 ? ` (${listed(names, NAMES_SHOWN - 1)})` : '';
}

function answers(audit: Audit): string {
  const known = audit.profiles.flatMap(({ answered_turns: turns }) => turns ?? []);
  const count = `${counted(sum(known), 'answer')} in 24 hours${leaders(audit, (row) => row.answered_turns, formatCount)}.`;
  return [answeringLine(audit), known.length > 0 && count].filter(Boolean).join(' ');
}

function spend({ totals }: Audit, digest: Digest): string | undefined {
  const { window, span } = DIGESTS[digest];
  const amounts = (
    [
      [window, `in ${span}`],
      ['month', 'this month'],
    ] as const
  )
    .map(([name, when]) => [formatBounds(totals[`spent_${name}_least_usd`], totals[`spent_${name}_most_usd`]), when])
    .filter(([amount]) => amount !== UNKNOWN);
  const unpriced = totals.week_unpriced_tokens ? ' Some tokens have no price.' : '';
  return amounts.length > 0 ? `Spent ${listed(amounts.map((words) => words.join(' ')))}.${unpriced}` : undefined;
}

function growth(audit: Audit): string | undefined {
  const { compared_with: since, profiles, generated_at: now } = audit;
  const known = (key: 'size_bytes' | 'messages'): number[] => profiles.flatMap(({ change }) => change?.[key] ?? []);
  if (!since || known('size_bytes').length === 0) return undefined;
  const bytes = formatChange(sum(known('size_bytes')), 'bytes') ?? 'the same size';
  const most = leaders(
    audit,
    ({ change }) => change?.size_bytes,
    (value) => formatChange(value, 'bytes'),
  );
  const messages = formatChange(sum(known('messages')), 'count');
  return `Stores in ${formatAge(now - since)}: ${bytes}${most}${messages ? `, ${messages} messages` : ''}.`;
}

function standing(audit: Audit): string | undefined {
  const findings = audit.findings.filter(({ severity, explained_by }) => severity !== 'info' && !explained_by);
  const names = [...groupBy(findings, ({ alert }) => alert)].map(([alert, own]) => {
    const places = [...new Set(own.map((one) => placeName(audit, one)))];
    return `${alert.replace(/^Hermes/, '')} in ${places.length > 1 ? counted(places.length, 'profile') : places.join()}`;
  });
  return names.length > 0 ? `Standing: ${listed(names, NAMES_SHOWN)}.` : undefined;
}

function changes(audit: Audit): string | undefined {
  const all = [
    ...changedSettings(audit),
    ...(audit.profiles_added ?? []).map((one) => `${placeName(audit, one)} added`),
    ...(audit.profiles_removed ?? []).map((one) => `${placeName(audit, one)} removed`),
  ];
  return all.length > 0 ? `Changed: ${listed(all, NAMES_SHOWN)}.` : undefined;
}
