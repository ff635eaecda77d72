import { CHECKS } from '../../../src/checks/catalogue/index.js';
import { shapeOf } from '../../../src/checks/catalogue/language/check.js';
import { UNKNOWN, words } from '../display.js';
import { RUNBOOK_LINK } from '../links.js';
import type { PanelBuilder } from '../panels.js';
import { alerts, copyLabel, PROFILE, series } from '../queries.js';
import { alertCases, rulesMissing, STATUS, worst } from '../status.js';
import { BLANK, HOST_COLUMN, PROFILE_COLUMN, ROOT_COLUMN, tablePanel } from '../tables.js';
import { UNSEEN } from './headline.js';

/** Every label that says which job, index, disk or the like an alert is about. */
const DETAILS = [...new Set([...CHECKS.flatMap((check) => [...shapeOf(check).keys()]), 'cause'])].filter(
  (label) => !PROFILE.includes(label),
);

/** Joins those labels into `about`, as "index=trigram cause=by_design", and copies the name for two other columns. */
function withTexts(expr: string): string {
  const named = DETAILS.reduce(
    (rest, label) => `label_replace(${rest}, "${label}", "${label}=$1 ", "${label}", "(.+)")`,
    expr,
  );
  const joined = `label_join(${named}, "about", "", ${DETAILS.map((label) => `"${label}"`).join(', ')})`;
  return copyLabel(copyLabel(joined, 'alertname', 'meaning'), 'alertname', 'anchor');
}

export function alertsTable(): PanelBuilder {
  const ranked = withTexts(worst(['alertname', ...PROFILE, ...DETAILS], alertCases(alerts)));
  const none = worst([], { unknown: UNSEEN, 'rules missing': rulesMissing(), 'no alert': series('profile_info') });
  return tablePanel({
    title: 'Alerts',
    description:
      'Worst first. A pending alert is waiting out its hold time. An alert opens its runbook, and a profile its dashboard.',
    whenEmpty: BLANK,
    columns: [
      {
        name: 'Severity',
        expr: `${ranked} or on () (${none})`,
        ...STATUS,
        absent: UNKNOWN,
        width: 130,
      },
      { name: 'Alert', key: 'alertname', isOptional: true, link: RUNBOOK_LINK, width: 240 },
      { ...PROFILE_COLUMN, isOptional: true },
      ROOT_COLUMN,
      { ...HOST_COLUMN, isOptional: true },
      { name: 'About', key: 'about', isOptional: true, width: 220 },
      {
        name: 'Meaning',
        key: 'meaning',
        isOptional: true,
        mappings: [words(Object.fromEntries(CHECKS.map(({ alert, summary }) => [alert, summary])))],
        width: 440,
      },
      {
        name: 'Anchor',
        key: 'anchor',
        mappings: [words(Object.fromEntries(CHECKS.map(({ alert }) => [alert, alert.toLowerCase()])))],
        isHidden: true,
      },
    ],
  });
}
