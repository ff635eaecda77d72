import { plainText } from '../../checks/phrase.js';
import { SEVERITIES, type Finding, type Severity } from '../../checks/finding.js';
import { describeAcceptance, foldFindings, groupEntries, type Entry } from '../../report/show/findings.js';
import { placeName } from '../../report/show/cells.js';
import { counted } from '../../system/format.js';
import { folded, html, idOf, withCommands, type Content, type Markup } from './html.js';
import { VERDICTS } from './verdict.js';
import type { View } from './view.js';

const MEANINGS: Record<Severity, string> = {
  page: 'Broken, or about to be. These would wake whoever is on call.',
  warning: 'These can wait for working hours.',
  info: 'Worth knowing. These notify nobody.',
};

/** So that one alert on many profiles does not push the other alerts out of sight. */
const SHOWN_OF_ONE_ALERT = 3;
/** Up to this many findings are given in full. With more, only this many are shown, and those that page. */
const FEW = 5;

/** Among many findings, `mayShorten` leaves the next steps and the lesser findings a click away. */
export function findingsSection(view: View, mayShorten: boolean): Content {
  const groups = groupEntries(foldFindings(view.audit));
  const all = groups.flatMap(({ entries }) => entries);
  const isBrief = mayShorten && all.length > FEW;
  const leading = groups
    .flatMap(({ entries }) => entries.slice(0, SHOWN_OF_ONE_ALERT))
    .filter(({ finding }, position) => finding.severity === 'page' || position < FEW);
  const shown = new Set(isBrief ? leading : all);

  return SEVERITIES.map((severity) => {
    const own = all.filter(({ finding }) => finding.severity === severity);
    if (own.length === 0) return undefined;
    const [open, rest] = [own.filter((entry) => shown.has(entry)), own.filter((entry) => !shown.has(entry))];
    const count = counted(own.length, VERDICTS[severity].label.toLowerCase());
    const title = html`<h2><span class="${severity}">${count}</span> <small>${MEANINGS[severity]}</small></h2>`;
    const more = (summary: Content): Content =>
      rest.length > 0 && folded(`more-${severity}`, summary, findingList(view, rest, isBrief));
    const content =
      open.length > 0 ? [title, findingList(view, open, isBrief), more(`${rest.length} more`)] : more(title);
    return html`<section id="findings-${severity}">${content}</section>`;
  });
}

export function acceptedSection(view: View): Content {
  const entries = foldFindings(view.audit, view.audit.accepted);
  const title = html`<h2>
    ${entries.length} accepted <small>The policy says that these are known. They notify nobody.</small>
  </h2>`;
  return entries.length > 0 && folded('accepted', title, findingList(view, entries, false));
}

function findingList(view: View, entries: Entry[], isBrief: boolean): Markup {
  return html`<ul class="findings">
    ${entries.map((entry) => findingItem(view, entry, isBrief))}
  </ul>`;
}

function findingItem(view: View, { finding, explains }: Entry, isBrief: boolean): Markup {
  const id = idOf('finding', finding.alert, ...Object.values(finding.labels));
  const effects = html`<ul>
    ${explains.map((effect) => html`<li>${placeLink(view, effect)}: ${effect.summary} ${stepsLink(view, effect)}</li>`)}
  </ul>`;
  return html`<li id="${id}" class="${finding.accepted ? 'accepted' : finding.severity}">
    <div class="place">${placeLink(view, finding)}</div>
    <div>
      ${whatIsWrong(finding)} ${!isBrief && whatToDo(finding)}
      ${explains.length > 0 && folded(`${id}:explains`, `This explains ${counted(explains.length, 'more finding')}`, effects)}
    </div>
    <div class="steps">${stepsLink(view, finding)}</div>
  </li>`;
}

export function whatIsWrong({ as_of, critical, severity, summary }: Finding): Markup {
  return html`<p>
    ${as_of !== undefined && html`<span class="badge unknown">Old</span>`}
    ${critical && html`<span class="badge ${severity}">Past the critical limit</span>`} ${summary}
  </p>`;
}

export function whatToDo(finding: Finding): Markup {
  const words = finding.accepted
    ? describeAcceptance(finding)
    : html`<b>Next:</b> ${withCommands(plainText(finding.next))}`;
  return html`<p class="next">${words}</p>`;
}

function placeLink({ audit, links }: View, finding: Finding): Content {
  const name = placeName(audit, finding);
  return finding.profile === null ? name : html`<a href="${links.profile(finding)}">${name}</a>`;
}

function stepsLink({ links }: View, finding: Finding): Markup {
  return html`<a href="${links.steps(finding)}">Steps: ${alertInWords(finding.alert)}</a>`;
}

/** `HermesWalPinned` is "WAL pinned". */
export function alertInWords(alert: string): string {
  return alert
    .replace(/^Hermes/, '')
    .replace(/(?<=.)(?<!Open)[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`)
    .replace(/\bwal\b/i, 'WAL');
}
