import * as common from '@grafana/grafana-foundation-sdk/common';
import * as dashboard from '@grafana/grafana-foundation-sdk/dashboard';
import * as timeseries from '@grafana/grafana-foundation-sdk/timeseries';
import { CHECKS, THRESHOLDS } from '../../src/checks/catalogue/index.js';
import { SEVERITIES } from '../../src/checks/catalogue/language/check.js';
import { PREFIX } from '../../src/checks/catalogue/language/metrics.js';
import { thresholdUses } from '../../src/checks/catalogue/language/walk.js';
import { COLORS, type Unit } from './display.js';
import { override, query, refId, titled, type PanelBuilder, type Titled } from './panels.js';
import { aggregate, either, having, PROFILE, valued } from './queries.js';

/** A query, and what its legend says before the owner. */
type Line = [expr: string, legend?: string];

interface GraphSpec extends Titled {
  unit: Unit;
  lines: [Line, ...Line[]];
  /** Whose lines they are, where they are not profiles'. */
  owner?: string;
  /** Thresholds by name. Each is drawn as it stands for the owners of the first query's lines. */
  limits?: string[];
}

/** A threshold's line has the colour of the worst alert that is compared with it. */
function limitLine(name: string, subjects: string): { expr: string; name: string; color: string } {
  const threshold = THRESHOLDS.get(name);
  const levels = CHECKS.flatMap((check) => check.levels).filter(({ when }) =>
    thresholdUses(when).some((use) => use.threshold === threshold),
  );
  const severity = SEVERITIES.find((one) => levels.some((level) => level.severity === one));
  if (!threshold || !severity) throw new Error(`no check is compared with a threshold ${name}`);
  const chosen = aggregate('max', PROFILE, `${PREFIX}threshold{threshold="${name}"}`);
  const [metric = ''] = new RegExp(`${PREFIX}\\w+`).exec(subjects) ?? [];
  const inForce = threshold.default === undefined ? chosen : either(chosen, valued(threshold.default, PROFILE, metric));
  return { expr: having(inForce, PROFILE, subjects), name, color: COLORS[severity] };
}

export function graphPanel(spec: GraphSpec): PanelBuilder {
  const { lines, owner = '{{profile}} @ {{instance}} {{root}}' } = spec;
  const limits = (spec.limits ?? []).map((name) => limitLine(name, lines[0][0]));
  const drawn = [...lines, ...limits.map(({ expr, name }): Line => [expr, name])];
  const dashed =
    limits.length > 0 ? ` Dashed: ${limits.map(({ name }) => name).join(' and ')}, as the policy has it.` : '';

  const panel = titled(new timeseries.PanelBuilder(), { title: spec.title, description: spec.description + dashed })
    .unit(spec.unit)
    .targets(
      drawn.map(([expr, legend], position) =>
        query(expr, position).range().legendFormat([legend, owner].filter(Boolean).join(': ')),
      ),
    )
    .legend(
      new common.VizLegendOptionsBuilder()
        .showLegend(true)
        .displayMode(common.LegendDisplayMode.List)
        .placement(common.LegendPlacement.Bottom),
    )
    .tooltip(new common.VizTooltipOptionsBuilder().mode(common.TooltipDisplayMode.Single))
    .axisSoftMin(0);
  if (limits.length === 0) return panel;

  // Beside a limit, a green, orange or red line would read as a verdict.
  return panel
    .colorScheme(new dashboard.FieldColorBuilder().mode(dashboard.FieldColorModeId.Shades).fixedColor('blue'))
    .overrides(
      limits.map(({ color }, position) =>
        override(
          { id: 'byFrameRefID', options: refId(lines.length + position) },
          {
            color: { mode: 'fixed', fixedColor: color },
            'custom.lineStyle': { fill: 'dash', dash: [10, 10] },
            'custom.hideFrom': { legend: true, tooltip: false, viz: false },
          },
        ),
      ),
    );
}
