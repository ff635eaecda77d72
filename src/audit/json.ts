import { CHECKS, LOOK_BACKS, lossSeriesOf } from '../checks/catalogue/index.js';
import { finderIn, type Finding } from '../checks/judge/finding.js';
import { commandsOf, plainText } from '../system/phrase.js';
import { placeKey } from '../sampling/snapshot.js';
import type { Audit, Past } from './audit.js';

/** What the growth checks go by. A saved report keeps their trails, since reports may be only minutes apart. */
const RATE_SERIES = [...LOOK_BACKS].flatMap(([name, uses]) =>
  uses.some(({ read }) => read === 'gainPerDay') && !CHECKS.flatMap(lossSeriesOf).includes(name) ? name : [],
);

export function findingAsJson(finding: Finding, extra?: Partial<Finding>): object {
  const { alert, severity, critical, root, profile, labels, summary, next, since, value, threshold } = finding;
  const { explained_by, as_of, accepted, baseline } = finding;
  return {
    ...{ alert, severity, critical, root, profile, labels, summary, since, value, threshold },
    ...{ explained_by, as_of, accepted, baseline },
    comes_and_goes: finding.flipped_at === undefined ? undefined : true,
    told_at: finding.told_at ?? null,
    due_at: finding.due_at ?? null,
    ...extra,
    next_step: plainText(next),
    commands: commandsOf(next),
  };
}

/** The audit as `report --json` prints it. With `isSaved`, it also has what only a later comparison can use. */
export function renderJson(audit: Audit, past: Past, isSaved = false): string {
  const isCompared = audit.compared_with !== undefined;
  const asJson = (one: Finding): object =>
    findingAsJson(one, {
      status: isCompared ? one.status : undefined,
      size_when_new: isSaved ? one.size_when_new : undefined,
    });
  const [findings, accepted, resolved, expired] = [audit.findings, audit.accepted, audit.resolved, audit.expired].map(
    (list) => list?.map(asJson),
  );
  const shown = new Set(audit.profiles.map(placeKey));
  const findShown = finderIn([...audit.findings, ...audit.accepted]);
  const for_next_report = {
    series: past.trails.flatMap(({ steps, ...series }) => {
      const [at, value] = steps.at(-1) ?? [];
      return {
        ...series,
        value,
        at,
        before: isSaved && RATE_SERIES.includes(series.name) ? steps.slice(0, -1) : undefined,
      };
    }),
    absent: past.rows
      .filter((row) => row.profile !== null && !shown.has(placeKey(row)))
      .map((row) => ({ ...row, folder: undefined, findings: [] })),
    findings: past.findings.filter((one) => !findShown(one)).map(asJson),
  };
  return `${JSON.stringify({ ...audit, findings, accepted, resolved, expired, for_next_report }, null, 2)}\n`;
}
