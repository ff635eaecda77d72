import { spawnSync } from 'node:child_process';
import { writeFiles } from '../../src/demo/home.js';
import { tempFolder } from './fixtures.js';
import { RULE_FILES } from './monitoring.js';

/**
 * Plays real samples through the shipped rules, unshortened, with promtool. Each phase is [metrics, minutes].
 * Returns the pages and warnings that are firing at the end, such as "page HermesWalPinned default".
 */
export function firingAfter(phases, { step = 1, withInfo = false } = {}) {
  const series = new Map();
  let position = 0;
  for (const [metrics, minutes] of phases) {
    const sampledAt = metrics.get('collector_last_success_timestamp_seconds', { collector: 'discovery' });
    for (const end = position + minutes / step; position < end; position++) {
      for (const { name, labels, value } of metrics.series) {
        const matchers = Object.entries({ ...labels, instance: 'host' }).map(
          ([key, text]) => `${key}=${JSON.stringify(text)}`,
        );
        const key = `hermes_fleet_${name}{${matchers}}`;
        if (!series.has(key)) series.set(key, []);
        // promtool's clock starts at 0, so each time keeps the age that it had when sampled.
        series.get(key)[position] = name.endsWith('timestamp_seconds')
          ? value - sampledAt + position * step * 60
          : value;
      }
    }
  }
  const spell = (values) =>
    Array.from({ length: position }, (_, at) => values[at] ?? (values[at - 1] === undefined ? '_' : 'stale')).join(' ');
  const input = [...series, ['up{job="hermes-fleet",instance="host"}', Array(position).fill(1)]].map(
    ([key, values]) => ({ series: key, values: spell(values) }),
  );

  const folder = tempFolder();
  const expr = `ALERTS{alertstate="firing"${withInfo ? '' : ',severity!="info"'}}`;
  const test = {
    interval: `${step}m`,
    input_series: input,
    promql_expr_test: [{ expr, eval_time: `${(position - 1) * step}m`, exp_samples: [] }],
  };
  writeFiles(folder, { 'test.yml': { rule_files: RULE_FILES, evaluation_interval: `${step}m`, tests: [test] } });

  // The test expects nothing, so promtool's complaint lists what fires.
  const { status, stdout, stderr } = spawnSync('promtool', ['test', 'rules', `${folder}/test.yml`], {
    encoding: 'utf8',
  });
  const alerts = (stdout + stderr).match(/\{__name__="ALERTS".*?\}/g) ?? [];
  if (status !== 0 && alerts.length === 0) throw new Error(stdout + stderr);
  const label = (alert, name) => new RegExp(`[ {]${name}="([^"]*)"`).exec(alert)?.[1] ?? [];
  return alerts
    .map((alert) =>
      ['severity', 'level', 'alertname', 'profile', 'cause'].flatMap((name) => label(alert, name)).join(' '),
    )
    .sort();
}
