import { isOfGateway } from '../audit/narrow.js';
import { eventsSince, isEnd } from '../audit/records.js';
import { DAYS_FITTED } from '../audit/trends.js';
import type { Finding, Verdict } from '../checks/judge/finding.js';
import { isHoldOver } from '../checks/judge/holds.js';
import { isBlockingAChat, isSilencing } from '../checks/judge/impact.js';
import { isRetired } from '../checks/policy/policy.js';
import { placeKey } from '../sampling/snapshot.js';
import { counted } from '../system/format.js';
import { startOfDay } from '../system/time.js';
import { groupBy } from '../system/values.js';
import { describeAge, foldFindings } from '../view/findings.js';
import { sort, usualOrder, whyUnseen, type FleetRow } from '../view/fleet-rows.js';
import { folded, html, idOf, type Content, type Markup } from '../view/markup.js';
import { VERDICTS } from '../view/words.js';
import { isNew, stepsLink } from './findings.js';
import type { PageView } from './page.js';

/** Who is well, at a glance: a tile for each profile, worst first. */

/** Past this many tiles, those that are neither urgent nor silent are a click away. */
const MOST_SHOWN = 24;
const DAY_WORDS = {
  page: 'with an urgent finding',
  warning: 'with a warning',
  ok: 'with neither',
  unknown: 'not seen',
};
type DayState = keyof typeof DAY_WORDS;

/** A finding, and when it ended. */
type Spell = [finding: Finding, until: number];

export function board(view: PageView, unsorted: FleetRow[]): Content {
  const { audit, auditor, snapshot } = view;
  const now = audit.generated_at;
  const starts = Array.from({ length: DAYS_FITTED + 1 }, (_, day) => startOfDay(now, day + 1 - DAYS_FITTED));
  const ended = auditor
    .read(snapshot, (tables, owners) => eventsSince(tables, owners, starts[0] ?? now))
    // A gateway that restarts must not paint its day red.
    .filter((event) => isEnd(event) && !event.finding.accepted && isHoldOver(event.finding, event.at));
  const spells = groupBy(
    [...ended.map(({ finding, at }): Spell => [finding, at]), ...audit.findings.map((one): Spell => [one, now])],
    ([finding]) => placeKey(finding),
  );
  const spellsOf = ({ figures }: FleetRow): Spell[] => {
    const ofHost = spells.get(placeKey({ root: figures.root, profile: figures.gateway_host })) ?? [];
    return [...(spells.get(placeKey(figures)) ?? []), ...ofHost.filter(([finding]) => isOfGateway(figures, finding))];
  };
  const rows = sort(unsorted, usualOrder('status'));
  const tiles = rows.map((row) => tile(view, row, strip(daysOf(view, row, spellsOf(row), starts))));
  const pressing = rows.findLastIndex(({ verdict, figures }) => verdict === 'page' || figures.answering === false);
  const shown = Math.max(MOST_SHOWN, pressing + 1);
  const states = groupBy(rows.slice(shown), (row) => stateOf(view, row));
  const rest = [...states].map(([state, { length }]) => `${length} ${state.toLowerCase()}`).join(', ');
  const list = (own: Content[]): Markup =>
    html`<ul class="board">
      ${own}
    </ul>`;
  const host = hostTile(view);
  const before =
    host.verdict === 'page' ? 0 : rows.filter(({ verdict }) => verdict === 'page' || verdict === 'warning').length;
  return html`<section id="board">
    <h2>Agents <small>Each strip is the last ${DAYS_FITTED} days.</small></h2>
    ${list([tiles.slice(0, Math.min(before, shown)), host.tile, tiles.slice(before, shown)])}
    ${rest && folded('more-agents', `${rows.length - shown} more: ${rest}`, list(tiles.slice(shown)))}
  </section>`;
}

function stateOf({ policy }: PageView, { figures, verdict }: FleetRow): string {
  if (isRetired(policy, figures)) return 'Retired';
  if (figures.answering === false) return 'Not answering';
  if (verdict === 'unknown' && figures.paused_since !== null) return 'Paused';
  if (verdict !== 'ok' && verdict !== 'info') return VERDICTS[verdict].label;
  return figures.answering ? 'Answering' : figures.gateway === 'stopped' ? 'Stopped' : 'OK';
}

function tile(view: PageView, row: FleetRow, days: Markup): Markup {
  const { audit, links } = view;
  const { figures, name, findings, accepted, unseen, verdict } = row;
  const isSilent = figures.answering === false;
  const shared = isSilent ? [...audit.findings, ...audit.accepted].filter((one) => isOfGateway(figures, one)) : [];
  const silencer = [...findings, ...accepted, ...shared].find(
    (one) => isSilent && (isSilencing(one) || isBlockingAChat(one)),
  );
  const pressing = findings.filter((one) => one.severity !== 'info' && one !== silencer);
  const reasons = whyUnseen(unseen);
  const why = cause(view, silencer ? [silencer, ...pressing] : pressing) ?? (reasons && `Not seen: ${reasons}`);
  const look = isSilent && !silencer?.accepted ? `${verdict === 'warning' ? verdict : 'page'} silent` : verdict;
  const link = html`<a href="${links.profile(figures)}">${name}</a>`;
  return tileOf(idOf('agent', name), look, link, stateOf(view, row), why, days);
}

/** A full disk is no one agent's, and the board must not look well beside it. */
function hostTile(view: PageView): { verdict?: Verdict; tile: Content } {
  const findings = foldFindings(view.audit)
    .map(({ finding }) => finding)
    .filter(({ profile, severity }) => profile === null && severity !== 'info');
  const verdict = findings[0]?.severity;
  return {
    verdict,
    tile:
      verdict && tileOf('host', verdict, html`<span>This host</span>`, VERDICTS[verdict].label, cause(view, findings)),
  };
}

function tileOf(id: string, look: string, name: Markup, state: string, why: Content, days?: Markup): Markup {
  return html`<li id="${id}" class="${look}">
    ${name} <b>${state}</b> ${days}
    <p>${why}</p>
  </li>`;
}

function cause(view: PageView, findings: Finding[]): Content {
  const [worst, ...others] = findings;
  if (!worst) return undefined;
  const now = view.audit.generated_at;
  const added = others.filter((one) => isNew(one, now)).length;
  const remarks = [
    describeAge(worst, now) ?? 'first seen now',
    worst.accepted && 'accepted',
    worst.as_of !== undefined && 'old',
    others.length > 0 && `+${others.length}${added > 0 && !isNew(worst, now) ? ` (${added} new)` : ''}`,
  ];
  return html`${isNew(worst, now) && html`<span class="badge new">New</span>`} ${stepsLink(view, worst)}
    <small>${remarks.filter(Boolean).join(', ')}</small>`;
}

/** Oldest first. `starts` has each day's start, and tomorrow's. */
function daysOf({ auditor }: PageView, row: FleetRow, spells: Spell[], starts: number[]): DayState[] {
  const sampledAt = auditor.earlierPointsOf(row.figures)?.daily.map(({ at }) => at) ?? [];
  return starts.slice(1).map((end, day) => {
    const start = starts[day] ?? end;
    const isSeen = day === DAYS_FITTED - 1 ? row.unseen.length === 0 : sampledAt.some((at) => at >= start && at < end);
    const stood = spells.flatMap(([{ since, severity }, until]) => (since < end && until >= start ? severity : []));
    return (['page', 'warning'] as const).find((one) => stood.includes(one)) ?? (isSeen ? 'ok' : 'unknown');
  });
}

function strip(days: DayState[]): Markup {
  const byState = [...groupBy([...days.entries()], ([, state]) => state)] as [DayState, [number, DayState][]][];
  const words = byState.map(([state, { length }]) => `${counted(length, 'day')} ${DAY_WORDS[state]}`).join(', ');
  const paths = byState.map(
    ([state, own]) =>
      html`<path class="${state}" d="${own.map(([day]) => `M${6 * day + 0.5} .5h4v13h-4z`).join('')}" />`,
  );
  return html`<svg class="strip" role="img" viewBox="0 0 ${6 * days.length} 14">
    <title>${words}</title>
    ${paths}
  </svg>`;
}
