import { homedir } from 'node:os';
import { placeName } from '../audit/narrow.js';
import { SEVERITIES, type Severity } from '../checks/catalogue/language/check.js';
import type { Finding } from '../checks/judge/finding.js';
import { isHarmless } from '../checks/judge/impact.js';
import { defaultRoot } from '../hermes/profiles.js';
import { counted } from '../system/format.js';
import { sentencesOf, type Command, type Phrase } from '../system/phrase.js';
import { DAY } from '../system/time.js';
import { acceptCommand } from '../view/accept-command.js';
import { describeAcceptance, describeState, foldFindings, groupEntries, type Entry } from '../view/findings.js';
import { folded, html, idOf, type Content, type Markup } from '../view/markup.js';
import { alertInWords, countOf } from '../view/words.js';
import type { PageView } from './page.js';

/** Findings and their steps, on a page. */

const MEANINGS: Record<Severity, string> = {
  page: 'Broken, or about to be. These would wake whoever is on call.',
  warning: 'These can wait for working hours.',
  info: 'Worth knowing. These notify nobody.',
};

/** Up to this many findings are given in full. With more, only this many are shown, and those that are urgent or new. */
const FEW = 5;
/** So that one alert on many profiles does not push the other alerts out of sight. */
const OF_ONE_ALERT = 3;

/** Since this time yesterday, for whoever looks each morning. */
export function isNew({ first_seen: firstSeen, severity }: Finding, now: number): boolean {
  return severity !== 'info' && now - (firstSeen ?? now) < DAY;
}

/** With `mayFold`, many findings leave their steps and the lesser findings a click away. */
export function openFindings(view: PageView, mayFold: boolean): Content {
  const groups = groupEntries(foldFindings(view.audit));
  const all = groups.flat();
  const isBrief = mayFold && all.length > FEW;
  const leading = groups
    .flatMap((entries) => entries.slice(0, OF_ONE_ALERT))
    .filter(({ finding }, position) => finding.severity === 'page' || position < FEW);
  const isShown = (entry: Entry): boolean =>
    !isBrief || leading.includes(entry) || isNew(entry.finding, view.audit.generated_at);

  return SEVERITIES.map((severity) => {
    const own = all.filter(({ finding }) => finding.severity === severity);
    if (own.length === 0) return undefined;
    const open = own.filter(isShown);
    const rest = own.filter((entry) => !isShown(entry));
    const title = html`<h2>
      <span class="${severity}">${countOf(own.length, severity)}</span> <small>${MEANINGS[severity]}</small>
    </h2>`;
    const more = (summary: Content): Content =>
      rest.length > 0 && folded(`more-${severity}`, summary, findingList(view, rest, isBrief));
    const content =
      open.length > 0 ? [title, findingList(view, open, isBrief), more(`${rest.length} more`)] : more(title);
    return html`<section id="findings-${severity}">${content}</section>`;
  });
}

export function acceptedFindings(view: PageView): Content {
  const entries = foldFindings(view.audit, view.audit.accepted);
  const title = html`<h2>
    ${entries.length} accepted <small>The policy says that these are known. They notify nobody.</small>
  </h2>`;
  return entries.length > 0 && folded('accepted', title, findingList(view, entries, false));
}

function findingList(view: PageView, entries: Entry[], isBrief: boolean): Markup {
  return html`<ul class="findings">
    ${entries.map((entry) => findingItem(view, entry, isBrief))}
  </ul>`;
}

function findingItem(view: PageView, { finding, explains }: Entry, isBrief: boolean): Markup {
  const id = idOf('finding', finding.alert, ...Object.values(finding.labels));
  const effects = html`<ul>
    ${explains.map((effect) => html`<li>${stepsLink(view, effect)} in ${placeLink(view, effect)}: ${effect.summary}</li>`)}
  </ul>`;
  return html`<li id="${id}" class="${finding.accepted ? 'accepted' : finding.severity}">
    <div class="place">${stepsLink(view, finding)} <span>in ${placeLink(view, finding)}</span></div>
    <div>
      ${whatIsWrong(view, finding)}
      ${explains.length > 0 && folded(`${id}:explains`, `This explains ${counted(explains.length, 'more finding')}`, effects)}
      ${!isBrief && whatToDo(view, finding)}
    </div>
  </li>`;
}

export function whatIsWrong({ audit: { generated_at: now } }: PageView, finding: Finding): Markup {
  const { as_of, accepted, critical, severity, summary } = finding;
  const state = describeState(finding, now);
  return html`<p>
    ${!accepted && isNew(finding, now) && html`<span class="badge new">New</span>`}
    ${as_of !== undefined && html`<span class="badge unknown">Old</span>`}
    ${critical && html`<span class="badge ${severity}">Past the critical limit</span>`} ${summary}
    ${state && html`<small>(${state})</small>`}
  </p>`;
}

export function whatToDo(view: PageView, finding: Finding): Markup {
  if (finding.accepted) return html`<p class="next">${describeAcceptance(finding)}</p>`;
  const accept = acceptCommand(view.audit, finding, acceptFlags(view, finding));
  // Where that is the advice, it is among the steps already.
  const offer =
    !isHarmless(finding) &&
    html`<p>If it is known and meant, accept it:</p>
      ${commandLine(accept)}`;
  return html`<div class="next">
    <ol>
      ${sentencesOf(finding.next).map(step)}
    </ol>
    ${offer}
  </div>`;
}

/** So that `accept` finds this server's config file, and the profile. */
function acceptFlags({ snapshot: { roots } }: PageView, finding: Finding): string[] {
  const { flags = [], path, isDemo } = roots.find(({ name }) => name === finding.root) ?? roots[0] ?? {};
  const given = (flag: string): string[] => (flags.includes(flag) ? [flag, flags[flags.indexOf(flag) + 1] ?? ''] : []);
  const isUsualHome = finding.profile === null || path === defaultRoot({}, homedir());
  return isDemo ? ['--demo'] : [...(isUsualHome ? [] : given('--hermes.home')), ...given('--config.file')];
}

/** A whole sentence is one step, since a condition may govern all of its commands. */
function step(sentence: Phrase): Markup {
  const parts = sentence.map((part, position) =>
    // The stop or comma after a command would begin a line.
    typeof part === 'string' ? (position > 0 ? part.replace(/^[.,;]/, '') : part) : commandLine(part),
  );
  return html`<li>${parts}</li>`;
}

function commandLine({ run }: Command): Markup {
  return html`<div class="command"><code>${run}</code> <button type="button" class="copy">Copy</button></div>`;
}

function placeLink({ audit, links }: PageView, finding: Finding): Content {
  const name = placeName(audit, finding);
  return finding.profile === null ? name : html`<a href="${links.profile(finding)}">${name}</a>`;
}

export function stepsLink({ links }: PageView, finding: Finding): Markup {
  return html`<a href="${links.steps(finding)}">${alertInWords(finding.alert)}</a>`;
}
