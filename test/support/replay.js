import { GROUPS, testRules } from './promtool.js';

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

  const expr = `ALERTS{alertstate="firing"${withInfo ? '' : ',severity!="info"'}}`;
  const test = {
    interval: `${step}m`,
    input_series: input,
    promql_expr_test: [{ expr, eval_time: `${(position - 1) * step}m`, exp_samples: [] }],
  };
  // Every hold is a multiple of 5 minutes, and promtool's time goes by the evaluations.
  const every = Math.max(step, 5);
  const { status, output } = testRules(`evaluation_interval: ${every}m\ntests: ${JSON.stringify([test])}`, GROUPS);

  // The test expects nothing, so promtool's complaint lists what fires.
  const alerts = output.match(/\{__name__="ALERTS".*?\}/g) ?? [];
  if (status !== 0 && alerts.length === 0) throw new Error(output);
  const label = (alert, name) => new RegExp(`[ {]${name}="([^"]*)"`).exec(alert)?.[1] ?? [];
  return alerts
    .map((alert) =>
      ['severity', 'level', 'alertname', 'profile', 'cause'].flatMap((name) => label(alert, name)).join(' '),
    )
    .sort();
}
