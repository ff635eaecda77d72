import { NO_POLICY } from '../../src/checks/policy/policy.js';
import { judgedInput, unpublish } from './judged.js';
import { GROUPS, testRules } from './promtool.js';

/** These come of judging, which is done again here, on a clock that runs faster. */
const JUDGED = /^(finding|unjudged|area_state|history_available|judged_timestamp_seconds|process_.*)$/;

/**
 * Plays real samples through the judge and the shipped rules, unshortened, with promtool. Each phase is [metrics, minutes].
 * Returns the pages and warnings that are firing at the end, such as "page HermesWalPinned default".
 */
export function firingAfter(phases, { step = 1, withInfo = false } = {}) {
  const run = [];
  for (const [metrics, minutes] of phases) {
    const sampledAt = metrics.get('collector_last_success_timestamp_seconds', { collector: 'discovery' });
    for (let count = 0; count < minutes / step; count++) {
      const at = run.length * step * 60;
      // promtool's clock starts at 0, so each time keeps the age that it had when sampled.
      const series = metrics.series
        .filter(({ name }) => !JUDGED.test(name))
        .map((one) => (one.name.endsWith('timestamp_seconds') ? { ...one, value: one.value - sampledAt + at } : one));
      run.push({ ...unpublish(series, at), policy: NO_POLICY });
    }
  }

  const expr = `ALERTS{alertstate="firing"${withInfo ? '' : ',severity!="info"'}}`;
  const test = {
    interval: `${step}m`,
    input_series: judgedInput(run, { job: 'hermes-fleet', instance: 'host' }),
    promql_expr_test: [{ expr, eval_time: `${(run.length - 1) * step}m`, exp_samples: [] }],
  };
  const { status, output } = testRules(`evaluation_interval: ${step}m\ntests: ${JSON.stringify([test])}`, GROUPS);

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
