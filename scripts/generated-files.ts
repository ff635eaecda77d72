import { fleet } from '../dashboards/src/fleet.js';
import { profile } from '../dashboards/src/profile.js';
import { alertmanagerFile } from './alerts/alertmanager.js';
import { ruleFiles } from './alerts/rules.js';
import { metricsPage } from './metrics-page.js';
import { policyPage } from './policy-page.js';
import { referenceConfig } from './reference-config.js';
import { runbooksPage } from './runbooks-page.js';

const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/** Committed, so that users need no build. A test fails when one is out of date. */
export const GENERATED_FILES = {
  'dashboards/fleet.json': json(fleet),
  'dashboards/profile.json': json(profile),
  'docs/metrics.md': metricsPage(),
  'deploy/exporter.yml': referenceConfig(),
  'docs/policy.md': policyPage(),
  'docs/runbooks.md': runbooksPage(),
  'alerts/alertmanager.yml': alertmanagerFile(),
  ...Object.fromEntries(Object.entries(ruleFiles()).map(([name, text]) => [`alerts/${name}`, text])),
};
