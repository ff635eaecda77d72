import type { Audit } from '../audit/audit.js';
import { findingAsJson } from '../audit/json.js';
import { placeName } from '../audit/narrow.js';
import { byImpact } from '../checks/judge/impact.js';
import { findCheck } from '../checks/catalogue/index.js';
import { levelOf, wordingOf } from '../checks/catalogue/language/check.js';
import type { Finding } from '../checks/judge/finding.js';
import { code, plainText, type Phrase } from '../system/phrase.js';
import { formatDate, listed } from '../system/format.js';
import { oneLine } from '../system/text.js';
import { groupBy } from '../system/values.js';
import { NAME } from '../version.js';
import { forChat } from '../view/chat.js';
import { formatMoment } from '../view/values.js';
import { countOf, inCapitals } from '../view/words.js';
import type { News } from './ledger.js';

/** One message, made to fit its channel. */

export interface Message {
  severity: 'page' | 'warning' | 'resolved' | 'digest' | 'test';
  /** One line, for a lock screen. */
  title: string;
  body: string;
  /** Both together. */
  text: string;
  /** For a webhook, which gets them beside the text. */
  findings: object[];
}

export interface Layout {
  /** Of the whole text, in bytes, which no service's count of characters exceeds. */
  limit: number;
  /** Spells a line in the channel's markup. */
  write?: (phrase: Phrase) => string;
}

/** In bytes, before any markup. With these, a title and one finding without its step fit the shortest limit. */
const LONGEST = { name: 60, summary: 300, step: 1200 };

const ORDER: News['kind'][] = ['new', 'worse', 'reminder', 'missed', 'resolved'];
const isOver = ({ kind }: News): boolean => kind === 'resolved' || kind === 'missed';

const byPrecedence = (first: News, second: News): number =>
  Number(isOver(first)) - Number(isOver(second)) ||
  byImpact(first.finding, second.finding) ||
  ORDER.indexOf(first.kind) - ORDER.indexOf(second.kind);

/** Text from disk stays text, whatever the channel would make of it. */
export function writerOf({ write = plainText }: Layout): (...phrase: Phrase) => string {
  return (...phrase) => oneLine(write(forChat(phrase)));
}

export function messageOf(
  severity: Message['severity'],
  title: string,
  body: string,
  findings: object[] = [],
): Message {
  return { severity, title, body, text: `${title}\n\n${body}\n`, findings };
}

export function composeMessage(audit: Audit, unsorted: News[], layout: Layout, notice?: string): Message {
  const news = unsorted.toSorted(byPrecedence);
  const [worst] = news as [News];
  const write = writerOf(layout);
  const title = write(headline(audit, news));
  const rest = (told: number): string[] =>
    told < news.length
      ? [
          write(
            `And ${news.length - told} more: ${tally(news.slice(told))}. `,
            code(`${NAME} report`),
            ' has them all.',
          ),
        ]
      : [];
  const fits = (all: string[]): boolean =>
    Buffer.byteLength(messageOf('page', title, all.join('\n\n')).text) <= layout.limit;

  const parts: string[] = [];
  let told = 0;
  for (const one of news) {
    const isRepeat =
      news.length > 5 && news.slice(0, told).some(({ finding }) => kindOf(finding) === kindOf(one.finding));
    const forms = describe(audit, one, write, !isOver(one) && !isRepeat);
    const text =
      forms.find((form) => fits([...parts, form, ...rest(told + 1)])) ?? (told === 0 ? forms.at(-1) : undefined);
    if (text === undefined) break;
    parts.push(text);
    told++;
    const remark = told === 1 && notice && write(shorten(notice, LONGEST.summary));
    if (remark && fits([remark, ...parts, ...rest(told)])) parts.unshift(remark);
  }
  const severity = isOver(worst) ? 'resolved' : worst.finding.severity === 'page' ? 'page' : 'warning';
  const findings = news.map(({ kind, finding }) => ({ news: kind, ...findingAsJson(finding) }));
  return messageOf(severity, title, [...parts, ...rest(told)].join('\n\n'), findings);
}

/** Findings of one kind have much the same step. */
const kindOf = ({ alert, severity, labels }: Finding): string => [alert, severity, labels.cause, labels.failure].join();

function tally(news: News[]): string {
  const groups = groupBy(news, (one) => (isOver(one) ? '' : one.finding.severity));
  return listed([...groups].map(([word, { length }]) => (word ? countOf(length, word) : `${length} resolved`)));
}

const leadOf = ({ kind, finding }: News): string => {
  const severity = inCapitals(finding.severity);
  return {
    new: severity,
    worse: `${severity}, worse`,
    reminder: `${severity}, still`,
    resolved: 'RESOLVED',
    missed: 'CAME AND WENT',
  }[kind];
};

function summaryOf(finding: Finding): string {
  const check = findCheck(finding.alert);
  const level = check && levelOf(check, finding);
  return level ? wordingOf(check, level).summary : finding.alert;
}

function headline(audit: Audit, news: News[]): string {
  const [worst] = news as [News];
  const { finding } = worst;
  const host = shorten(audit.hostname, LONGEST.name);
  const where = finding.profile === null ? host : `${shorten(placeName(audit, finding), LONGEST.name)} on ${host}`;
  const more = news.length > 1 ? ` (+${news.length - 1} more)` : '';
  if (!isOver(worst)) return `${leadOf(worst)}: ${where}. ${summaryOf(finding)}${more}`;
  const standing = audit.findings.filter(({ severity, explained_by }) => severity !== 'info' && !explained_by);
  if (standing.length === 0 && audit.unseen.length === 0 && worst.kind === 'resolved')
    return `All clear on ${host}. It was: ${summaryOf(finding)}${more}`;
  return `${leadOf(worst)}: ${where}. It was: ${summaryOf(finding)}${more}`;
}

/** The ways to tell it, longest first. Half a command is worse than none. */
function describe(audit: Audit, news: News, write: ReturnType<typeof writerOf>, hasStep: boolean): string[] {
  const { kind, finding } = news;
  const lead = write(`${leadOf(news)}: ${finding.alert} in ${shorten(placeName(audit, finding), LONGEST.name)}`);
  const when = `${isOver(news) ? 'It began' : 'Since'} ${formatDate(finding.since)}, ${formatMoment(finding.since, audit.generated_at)}.`;
  const what = `${lead}\n${write(`${kind === 'resolved' ? 'It was: ' : ''}${shorten(finding.summary, LONGEST.summary)} ${when}`)}`;
  const step = write('Next: ', ...finding.next);
  const pointer = write('Next: ', code(`${NAME} report`), ' has the steps.');
  const steps = hasStep && finding.next.length > 0 ? [step, pointer].filter((one) => one.length <= LONGEST.step) : [];
  return [...steps.map((one) => `${what}\n${one}`), what, lead];
}

export function shorten(text: string, bytes: number): string {
  const line = Buffer.from(oneLine(text));
  return line.length > bytes
    ? `${line
        .subarray(0, bytes)
        .toString()
        .replace(/\ufffd$/, '')}…`
    : line.toString();
}
