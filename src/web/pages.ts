import type { Audit, ProfileRow } from '../audit/audit.js';
import { narrow, placeName } from '../audit/narrow.js';
import { code, type Phrase } from '../system/phrase.js';
import { isRetired } from '../checks/policy/policy.js';
import { pauseFileOf } from '../collectors/pause.js';
import { placeKey } from '../sampling/snapshot.js';
import { shellWord } from '../system/text.js';
import { facts, list, note, section, toPhrase, type Block } from '../view/blocks.js';
import { fleetRows } from '../view/fleet-rows.js';
import { FACT_LABELS, fleetFacts } from '../view/facts.js';
import { toHtml } from '../view/html.js';
import { folded, html, type Content } from '../view/markup.js';
import { collectorsTable, leftOut, listsOf, profileSections, spenders } from '../view/sections.js';
import { formatMoment } from '../view/values.js';
import { describeUnseen } from '../view/verdict.js';
import { VERDICTS } from '../view/words.js';
import { board } from './board.js';
import { charts } from './charts.js';
import { acceptedFindings, openFindings } from './findings.js';
import { fleetTable } from './fleet-table.js';
import { notFound, type Page, type PageView } from './page.js';
import { timeline } from './timeline.js';

/** The status page and the profiles' pages: which of the view's parts each has, and in what order. */

export function fleetPage(view: PageView, query: URLSearchParams): Page {
  const { audit, snapshot } = view;
  const rows = fleetRows(audit);
  const inBrief = fleetFacts(
    audit,
    FACT_LABELS.filter((label) => label !== 'Paused' && label !== 'Ignored'),
  );
  const content = [
    html`<h1 class="for-screen-readers">Hermes fleet on ${audit.hostname}</h1>`,
    toHtml([{ kind: 'verdict', audit }], view),
    board(view, rows),
    fleetTable(view, rows, query),
    openFindings(view, true),
    toHtml(notSeen(view), view),
    html`<div id="summary" class="halves">
      ${toHtml([...section('facts', 'In brief', facts(inBrief)), ...spenders(audit)], view)}
    </div>`,
    timeline(view),
    closing(view),
  ];
  return { title: `${VERDICTS[audit.verdict].headline} · Hermes fleet on ${audit.hostname}`, content, snapshot };
}

export function profilePage(fleet: PageView, query: URLSearchParams): Page {
  const { snapshot, links, policy } = fleet;
  const row = findProfile(fleet.audit, query);
  if (!row) return notFound(`profile “${query.get('profile') ?? ''}”`, links, snapshot);
  const name = placeName(fleet.audit, row);
  const narrowed = narrow(fleet.audit, placeKey(row));
  const isAllOwn = narrowed.findings.every(({ profile }) => profile === row.profile);
  const audit = { ...narrowed, only_profile: isAllOwn ? name : `${name} and its host` };
  const view = { ...fleet, audit };
  const retired = note(
    isRetired(policy, row) && 'The policy retires this profile: it is still measured, and raises nothing.',
  );
  const inBrief = fleetFacts(audit, ['Schemas', 'Disk', 'Outlook']);
  const content = [
    html`<h1>${name} <small>${row.path}</small></h1>`,
    toHtml([...retired, { kind: 'verdict', audit }], view),
    openFindings(view, false),
    toHtml(notSeen(view), view),
    charts(view, row, query),
    html`<div id="figures" class="cards">${toHtml(profileSections(audit, row, false), view)}</div>`,
    toHtml(listsOf('work', audit, row), view),
    html`<div id="summary" class="halves">
      ${toHtml([...spenders(audit), ...section('facts', 'In brief', facts(inBrief))], view)}
    </div>`,
    timeline(view, row),
    closing(view),
  ];
  return { title: `${VERDICTS[audit.verdict].headline} · ${name} on ${audit.hostname}`, content, snapshot };
}

/** The profile that a query names. With no root, it is the first of that name. */
export function findProfile({ profiles }: Audit, query: URLSearchParams): ProfileRow | undefined {
  return profiles.find(({ root, profile }) => profile === query.get('profile') && root === (query.get('root') ?? root));
}

function notSeen(view: PageView): Block[] {
  const items = [...describePauses(view), ...describeUnseen(view.audit)];
  return section('unseen', 'Not seen', list(items), 'More may be wrong here than the findings show.');
}

function describePauses({ audit, snapshot }: PageView): Phrase[] {
  return snapshot.roots.flatMap(({ name: root, pauseFile, pausedSince, profiles }) => {
    const shown = profiles.filter(({ name }) =>
      audit.profiles.some((row) => row.root === root && row.profile === name),
    );
    const pauses = [
      { who: snapshot.roots.length > 1 ? `the root ${root}` : 'every profile', since: pausedSince, file: pauseFile },
      ...shown.map((one) => ({
        who: placeName(audit, { root, profile: one.name }),
        since: one.pausedSince,
        file: pauseFileOf({ pauseFile }, one),
      })),
    ];
    return pauses
      .filter(({ since }) => since !== undefined && shown.length > 0)
      .map(({ who, since = 0, file }) => [
        `Reading was paused for ${who} ${formatMoment(since, audit.generated_at)}, so what is shown from a store is old. When the maintenance is over, run `,
        code(`rm ${shellWord(file)}`, true),
        '.',
      ]);
  });
}

function closing(view: PageView): Content {
  const { audit } = view;
  const ignored = fleetFacts(audit, ['Ignored']).map(({ text }) => ['Ignored folders: ', ...toPhrase(text)]);
  return [
    acceptedFindings(view),
    toHtml(section('notices', 'Notices', list(audit.notices)), view),
    toHtml(section('left-out', 'Not looked at', list([...leftOut(audit), ...ignored])), view),
    folded('collectors', 'Show each collector, and the age of its figures', toHtml(collectorsTable(audit), view)),
  ];
}
