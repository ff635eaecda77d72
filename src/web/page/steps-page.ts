import { findCheck } from '../../checks/catalogue/index.js';
import type { Finding } from '../../checks/finding.js';
import { wasLookedAt } from '../../checks/sight.js';
import { runbook, RUNBOOK_INTRO } from '../../checks/runbook.js';
import type { ProfileRow } from '../../audit/audit.js';
import { placeName } from '../../report/show/cells.js';
import type { RootState } from '../../sampling/snapshot.js';
import { alertInWords, whatIsWrong, whatToDo } from './findings.js';
import { notFound, type Page } from './frame.js';
import { html, type Markup } from './html.js';
import { markdownRenderer, shellWord } from './markdown.js';
import { badge, whenAndWhere } from './verdict.js';
import { findProfile, type View } from './view.js';

/** Where the intro says what its blanks stand for, which is of no use once they are filled. */
const ABOUT_BLANKS = /^`<root>` is [^]*?\n\n/m;
const MAINTENANCE_ANCHOR = 'stopping-a-profile-for-maintenance';

/** One alert on one profile: how it stands now, and its runbook with that profile's paths filled in. */
export function stepsPage(view: View, query: URLSearchParams): Page {
  const { audit, snapshot, policy, links } = view;
  const [check, row] = [findCheck(query.get('alert') ?? ''), findProfile(audit, query)];
  if (!check) return notFound(`alert “${query.get('alert') ?? ''}”`, links, snapshot);
  if (!row && query.has('profile')) return notFound(`profile “${query.get('profile') ?? ''}”`, links, snapshot);

  const root = snapshot.roots.find(({ name }) => name === (row?.root ?? query.get('root')));
  const jobId = row?.jobs.find(({ job_id }) => job_id === query.get('job_id'))?.job_id;
  const subject = { alert: check.alert, root: root?.name ?? null, profile: row?.profile ?? null };
  const findings = [...audit.findings, ...audit.accepted].filter(
    ({ alert, root: own, profile, labels }) =>
      alert === subject.alert &&
      own === subject.root &&
      profile === subject.profile &&
      labels.job_id === (jobId ?? labels.job_id),
  );

  const hasSeveralRoots = snapshot.roots.length > 1;
  const render = markdownRenderer({
    fill: blankFiller({ root: hasSeveralRoots ? root : snapshot.roots[0], row, jobId, hasSeveralRoots }),
    linkTo: (anchor) => `${anchor === MAINTENANCE_ANCHOR ? '' : links.to('runbooks')}#${anchor}`,
  });
  const text = runbook(check, policy);
  const needsIntro = text.includes(MAINTENANCE_ANCHOR) || /stop Hermes|sqlite3/i.test(text);
  const [title, place] = [alertInWords(check.alert), placeName(audit, subject)];
  const gone = wasLookedAt(snapshot, subject)
    ? 'The latest sample does not raise this. Prometheus still can, where the check needs history.'
    : 'The latest sample cannot tell whether this holds.';

  const content = html`<div class="prose">
    <h1>
      ${title} in ${row ? html`<a href="${links.profile(row)}">${place}</a>` : place} <small>${check.alert}</small>
    </h1>
    <div id="now">
      ${findings.length > 0 ? findings.map(findingBox) : html`<p class="box">${gone}</p>`} ${whenAndWhere(view)}
    </div>
    <div id="runbook">
      <h2>Runbook</h2>
      ${render(text)} ${needsIntro && render(row ? RUNBOOK_INTRO.replace(ABOUT_BLANKS, '') : RUNBOOK_INTRO)}
    </div>
  </div>`;
  return { title: `${title} · ${place} on ${audit.hostname}`, content, snapshot };
}

function findingBox(finding: Finding): Markup {
  return html`<div class="box ${finding.accepted ? 'accepted' : finding.severity}">
    ${!finding.accepted && badge(finding.severity)} ${whatIsWrong(finding)} ${whatToDo(finding)}
  </div>`;
}

interface Known {
  root: RootState | undefined;
  row: ProfileRow | undefined;
  jobId: string | undefined;
  hasSeveralRoots: boolean;
}

/** In one pass, so that a path which looks like a blank is left as it is. */
function blankFiller({ root, row, jobId, hasSeveralRoots }: Known): (code: string) => string {
  const values: Record<string, string | undefined> = {
    '<root>/.exporter-pause': root?.pauseFile,
    '<root>': root?.path,
    '<home>': row?.path,
    '<profile>': row?.profile,
    '<job_id>': jobId,
  };
  const hermes = root && hasSeveralRoots ? `HERMES_HOME=${shellWord(root.path)} hermes` : 'hermes';
  return (code) =>
    // Comments cannot stay lined up beside paths of any length.
    code.replace(/(?<=\S) {3,}# /g, '  # ').replace(/<root>\/\.exporter-pause|<\w+>|^hermes(?= )/gm, (blank) => {
      const value = values[blank];
      return blank === 'hermes' ? hermes : value === undefined ? blank : shellWord(value);
    });
}
