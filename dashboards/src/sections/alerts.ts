import { LATEST } from '../../../scripts/alerts/exporter-rules.js';
import { CHECKS } from '../../../src/checks/catalogue/index.js';
import { words } from '../display.js';
import { RUNBOOK_LINK } from '../links.js';
import type { PanelBuilder } from '../panels.js';
import { copyLabel, findings } from '../queries.js';
import { ranked, STATUS } from '../status.js';
import { HOST_COLUMN, PROFILE_COLUMN, ROOT_COLUMN, tablePanel } from '../tables.js';

export function alertsTable(): PanelBuilder {
  return tablePanel({
    title: 'Alerts',
    description:
      'Worst first. Each is listed at once, and sent after its hold time. An alert opens its runbook, and a profile its dashboard.',
    subjects: findings(),
    columns: [
      {
        name: 'Severity',
        expr: copyLabel(`(${ranked([], LATEST)}) and ${findings()}`, 'alert', 'anchor'),
        ...STATUS,
        width: 130,
      },
      { name: 'Alert', key: 'alert', link: RUNBOOK_LINK, width: 240 },
      { ...PROFILE_COLUMN, isOptional: true },
      ROOT_COLUMN,
      HOST_COLUMN,
      { name: 'Where', key: 'place', width: 320 },
      { name: 'Next', key: 'next', width: 440 },
      {
        name: 'Anchor',
        key: 'anchor',
        mappings: [words(Object.fromEntries(CHECKS.map(({ alert }) => [alert, alert.toLowerCase()])))],
        isHidden: true,
      },
    ],
  });
}
