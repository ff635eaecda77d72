import { NAME, VERSION } from '../version.js';
import type { Finding } from '../checks/finding.js';
import { formatAge, UNKNOWN } from '../system/format.js';
import { html, Markup } from './html.js';
import type { Audit as Report, CollectorState } from '../report/model/audit.js';
import { FIGURES, FIRST_SCREEN } from '../report/model/figures.js';
import { figureCell, findingTone, totalCell, type Cell } from '../report/show/cells.js';
import { findingLabel } from '../report/show/findings.js';
import { describeInstall, verdictLine } from '../report/show/verdict.js';
import { STATUS_STYLE } from './status-style.js';

/** The page has no script and no outside asset, and this holds it to that. */
export const STATUS_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'";

export function renderStatusPage(report: Report, metricsPath: string): string {
  const { findings } = report;
  const verdict = findings[0]
    ? html`<a href="#findings" class="${findingTone(findings[0])}">${findings.length} to look at.</a>`
    : verdictLine(report);
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <link rel="icon" href="data:," />
        <title>Hermes fleet</title>
        ${new Markup(`<style>${STATUS_STYLE}</style>`)}
      </head>
      <body>
        <header>
          <h1>Hermes fleet</h1>
          <span class="soft">${NAME} ${VERSION} · <a href=".${metricsPath}">Metrics</a></span>
        </header>
        <p>${report.roots.map((root) => `${describeInstall(report, root)}. `)} ${verdict}</p>
        ${fleetTable(report)}
        <p class="soft narrow-only">Scroll the table sideways for coverage and memory.</p>
        <h2 id="findings">Findings</h2>
        ${
          findings.length > 0
            ? html`<ol>
                ${findings.map(findingItem)}
              </ol>`
            : html`<p class="soft">None.</p>`
        }
        <h2>Collectors</h2>
        ${collectorTable(report)}
      </body>
    </html>`.text;
}

function fleetTable(report: Report): Markup {
  const rows = report.profiles.map(
    (row) =>
      html`<tr>
        <th scope="row">${row.profile}</th>
        ${FIRST_SCREEN.map((key) => cell(figureCell(report, row, key)))}
        <td class="text model soft" title="${row.model ?? ''}">${row.model ?? UNKNOWN}</td>
      </tr>`,
  );
  return html`<div class="scroll">
    <table id="fleet">
      <thead>
        <tr>
          <th>Profile</th>
          ${FIRST_SCREEN.map((key) => html`<th>${FIGURES[key].heading}</th>`)}
          <th class="text">Model</th>
        </tr>
      </thead>
      <tbody>
        ${rows}
      </tbody>
      <tfoot>
        <tr>
          <th scope="row">Total</th>
          ${FIRST_SCREEN.map((key) => cell(totalCell(report, key)))}
          <td></td>
        </tr>
      </tfoot>
    </table>
  </div>`;
}

function cell({ text, tone = 'plain', fill }: Cell): Markup {
  const bar =
    fill === undefined ? '' : html`<span class="bar"><span style="width: ${Math.round(100 * fill)}%"></span></span>`;
  return html`<td class="${tone}">${text}${bar}</td>`;
}

function findingItem(finding: Finding): Markup {
  return html`<li>
    <b class="${findingTone(finding)}">${findingLabel(finding)}</b>
    <div>
      <p><strong>${finding.profile ?? 'host'}</strong> ${finding.summary}</p>
      <p class="soft">${finding.next_step} <small>${finding.alert}</small></p>
    </div>
  </li>`;
}

function collectorTable({ collectors, generated_at: now }: Report): Markup {
  const rows = [...new Set(collectors.map(({ collector }) => collector))].map((name) => {
    const states = collectors.filter(({ collector }) => collector === name);
    const troubled = states.filter(({ state }) => state !== 'ok');
    const oldest = Math.min(...states.map((state) => state.last_success_at ?? Infinity));
    const tone = troubled.some(({ state }) => state === 'failed') ? 'bad' : troubled.length > 0 ? 'warn' : 'plain';
    return html`<tr>
      <th scope="row">${name}</th>
      <td class="${tone}">${states.length - troubled.length} of ${states.length} ok</td>
      <td>${oldest === Infinity ? UNKNOWN : formatAge(now - oldest)}</td>
      <td>${troubled.map(describeTrouble).join('; ')}</td>
    </tr>`;
  });
  return html`<div class="scroll">
    <table id="collectors" class="collectors">
      <thead>
        <tr>
          <th>Collector</th>
          <th class="text">State</th>
          <th class="text">Oldest figures</th>
          <th class="text">Trouble</th>
        </tr>
      </thead>
      <tbody>
        ${rows}
      </tbody>
    </table>
  </div>`;
}

function describeTrouble({ profile, state, reason }: CollectorState): string {
  return `${profile ?? 'host'}: ${reason ?? ''}${state === 'held' ? ', showing the last good figures' : ''}`;
}
