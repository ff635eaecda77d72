import type { Audit } from '../audit/audit.js';
import { findingAsJson } from '../audit/json.js';
import { placeName } from '../audit/narrow.js';
import { worstFirst } from '../checks/judge/finding.js';
import { plainText, type Phrase } from '../system/phrase.js';
import { counted, formatDate, listed } from '../system/format.js';
import { oneLine } from '../system/text.js';
import { groupBy } from '../system/values.js';
import { NAME } from '../version.js';
import { forChat } from '../view/chat.js';
import { formatMoment } from '../view/values.js';
import type { News } from './ledger.js';

/** One plain message that fits a phone. Telegram takes 4,096 characters. */
const LONGEST = { message: 3400, finding: 800, summary: 300 };

const ORDER: News['kind'][] = ['new', 'worse', 'reminder', 'missed', 'resolved'];
const isOver = ({ kind }: News): boolean => kind === 'resolved' || kind === 'missed';

export interface Message {
  text: string;
  /** For a URL, which gets them beside the text. */
  findings: object[];
}

export function composeMessage(audit: Audit, unsorted: News[], notice?: string): Message {
  const news = unsorted.toSorted(
    (a, b) =>
      Number(isOver(a)) - Number(isOver(b)) ||
      worstFirst(a.finding, b.finding) ||
      ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind),
  );
  const tally = (own: News[]): string =>
    listed(
      [...groupBy(own, (one) => (isOver(one) ? '' : one.finding.severity))].map(([word, { length }]) =>
        word ? counted(length, word) : `${length} over`,
      ),
    );
  const parts = [
    plain([`Hermes on ${audit.hostname}: ${tally(news)}.`]),
    ...(notice ? [shorten(plain([notice]), LONGEST.summary)] : []),
  ];
  let told = 0;
  for (const one of news) {
    const hasStep =
      !isOver(one) &&
      !news.slice(0, told).some(({ finding }) => finding.alert === one.finding.alert && news.length > 5);
    const text = describe(audit, one, hasStep);
    if ([...parts, text].join('\n\n').length > LONGEST.message - 150) break;
    parts.push(text);
    told++;
  }
  if (told < news.length)
    parts.push(`And ${news.length - told} more: ${tally(news.slice(told))}. \`${NAME} report\` has them all.`);
  return {
    text: `${parts.join('\n\n')}\n`,
    findings: news.map(({ kind, finding }) => ({ news: kind, ...findingAsJson(finding) })),
  };
}

function describe(audit: Audit, news: News, hasStep: boolean): string {
  const { kind, finding } = news;
  const severity = finding.severity.toUpperCase();
  const lead = {
    new: severity,
    worse: `${severity}, worse`,
    reminder: `${severity}, still`,
    resolved: 'RESOLVED',
    missed: 'CAME AND WENT',
  }[kind];
  const when = `${isOver(news) ? 'It began' : 'Since'} ${formatDate(finding.since)}, ${formatMoment(finding.since, audit.generated_at)}.`;
  const summary = shorten(plain([`${kind === 'resolved' ? 'It was: ' : ''}${finding.summary}`]), LONGEST.summary);
  const what = `${lead}: ${finding.alert} in ${shorten(plain([placeName(audit, finding)]), 130)}\n${summary} ${when}`;
  if (!hasStep || finding.next.length === 0) return what;
  const whole = `${what}\nNext: ${plain(finding.next)}`;
  // Half a command is worse than none.
  return whole.length <= LONGEST.finding ? whole : `${what}\nNext: \`${NAME} report\` has the steps.`;
}

function plain(phrase: Phrase): string {
  return oneLine(plainText(forChat(phrase)));
}

function shorten(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).replace(/\p{Cs}$/u, '')}…` : text;
}
