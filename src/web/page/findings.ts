import { SEVERITIES, type Finding, type Severity } from '../../checks/finding.js';
import { describeAcceptance, foldFindings, groupEntries, type Entry } from '../../report/show/findings.js';
import { placeName } from '../../report/show/cells.js';
import { counted } from '../../report/show/values.js';
import { folded, html, idOf, section, withCommands, type Content, type Markup } from './html.js';
import { VERDICTS } from './verdict.js';
import type { View } from './view.js';

const MEANINGS: Record<Severity, string> = {
  page: 'Broken, or about to be. These would wake whoever is on call.',
  warning: 'These can wait for working hours.',
  info: 'Worth knowing. These notify nobody.',
};

/** So that one alert on many profiles does not push the other alerts out of sight. */
const SHOWN_OF_ONE_ALERT = 3;
/** Warnings and notes are shown until there are this many findings in all. The rest are a click away. */
const SHOWN_IN_ALL = 5;

export function findingsSection(view: View, isBrief: boolean): Content {
  const groups = groupEntries(foldFindings(view.audit));
  const all = groups.flatMap(({ entries }) => entries);
  const leading = groups
    .flatMap(({ entries }) => entries.slice(0, SHOWN_OF_ONE_ALERT))
    .filter(({ finding }, position) => finding.severity === 'page' || position < SHOWN_IN_ALL);
  const shown = new Set(isBrief && all.length > SHOWN_IN_ALL + 1 ? leading : all);

  return SEVERITIES.map((severity) => {
    const own = all.filter(({ finding }) => finding.severity === severity);
    const [open, rest] = [own.filter((entry) => shown.has(entry)), own.filter((entry) => !shown.has(entry))];
    const { label } = VERDICTS[severity];
    const more = `Show ${counted(rest.length, `${open.length > 0 ? 'more ' : ''}${label.toLowerCase()}`)}`;
    return (
      own.length > 0 &&
      html`<section id="findings-${severity}">
        <h2><span class="${severity}">${counted(own.length, label.toLowerCase())}</span> <small>${MEANINGS[severity]}</small></h2>
        ${findingList(view, open)} ${rest.length > 0 && folded(`more-${severity}`, more, findingList(view, rest))}
      </section>`
    );
  });
}

export function acceptedSection(view: View): Content {
  const entries = foldFindings(view.audit, view.audit.accepted);
  if (entries.length === 0) return undefined;
  const summary = `Show ${counted(entries.length, 'finding')} that the policy accepts`;
  return section('accepted', 'Accepted', folded('more-accepted', summary, findingList(view, entries)));
}

function findingList(view: View, entries: Entry[]): Content {
  return (
    entries.length > 0 &&
    html`<ul class="findings">
      ${entries.map((entry) => findingItem(view, entry))}
    </ul>`
  );
}

function findingItem(view: View, { finding, explains }: Entry): Markup {
  const id = idOf('finding', finding.alert, ...Object.values(finding.labels));
  const effects = html`<ul>
    ${explains.map((effect) => html`<li>${placeLink(view, effect)}: ${effect.summary} ${stepsLink(view, effect)}</li>`)}
  </ul>`;
  return html`<li id="${id}" class="${finding.accepted ? 'accepted' : finding.severity}">
    <div class="place">${placeLink(view, finding)}</div>
    <div>
      ${findingWords(finding)}
      ${explains.length > 0 && folded(`${id}:explains`, `This also explains ${counted(explains.length, 'finding')}`, effects)}
    </div>
    <div class="steps">${stepsLink(view, finding)}</div>
  </li>`;
}

/** What is wrong, and then the next step or why it is accepted. */
export function findingWords(finding: Finding): Markup {
  return html`<p>
      ${finding.as_of !== undefined && html`<span class="badge unknown">Old</span>`}
      ${finding.critical && html`<span class="badge ${finding.severity}">Past the critical limit</span>`} ${finding.summary}
    </p>
    <p class="next">${finding.accepted ? describeAcceptance(finding) : html`<b>Next:</b> ${withCommands(finding.next_step)}`}</p>`;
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
