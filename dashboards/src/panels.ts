import * as common from '@grafana/grafana-foundation-sdk/common';
import * as dashboard from '@grafana/grafana-foundation-sdk/dashboard';
import * as prometheus from '@grafana/grafana-foundation-sdk/prometheus';
import * as stat from '@grafana/grafana-foundation-sdk/stat';
import type * as table from '@grafana/grafana-foundation-sdk/table';
import * as timeseries from '@grafana/grafana-foundation-sdk/timeseries';

export const DATASOURCE = { type: 'prometheus', uid: '${datasource}' };

export type Unit = 'bytes' | 'short' | 'locale' | 'none' | 'percent' | 'percentunit' | 's';
type Color = 'green' | 'orange' | 'red' | 'text';

/** The colour of the lowest values, then each value from which another colour holds. */
export type Scale = [Color, ...[number, Color][]];

export type PanelBuilder = stat.PanelBuilder | table.PanelBuilder | timeseries.PanelBuilder;

interface Basics {
  title: string;
  description: string;
  unit: Unit;
}

export function thresholds([lowest, ...steps]: Scale): dashboard.ThresholdsConfigBuilder {
  return new dashboard.ThresholdsConfigBuilder()
    .mode(dashboard.ThresholdsMode.Absolute)
    .steps([{ value: null, color: lowest }, ...steps.map(([value, color]) => ({ value, color }))]);
}

export const refId = (position: number): string => String.fromCharCode('A'.charCodeAt(0) + position);

export function query(expr: string, position: number): prometheus.DataqueryBuilder {
  return new prometheus.DataqueryBuilder().datasource(DATASOURCE).refId(refId(position)).expr(expr);
}

export function described<Builder extends PanelBuilder>(
  builder: Builder,
  { title, description, unit }: Basics,
): Builder {
  builder.title(title).description(description).unit(unit).datasource(DATASOURCE);
  return builder;
}

/** Without this, Grafana gives a missing value the lowest colour of the scale, which is often green. */
export function unknownAs(text: string): dashboard.ValueMapping[] {
  const options = { match: dashboard.SpecialValueMatch.Null, result: { text, color: 'gray' } };
  return [{ type: dashboard.MappingType.SpecialValue, options }];
}

export function statPanel(spec: Basics & { expr: string; scale?: Scale }): PanelBuilder {
  return described(new stat.PanelBuilder(), spec)
    .withTarget(query(spec.expr, 0).instant())
    .thresholds(thresholds(spec.scale ?? ['text']))
    .mappings(unknownAs('unknown'))
    .colorMode(spec.scale ? common.BigValueColorMode.Background : common.BigValueColorMode.None)
    .graphMode(common.BigValueGraphMode.None)
    .reduceOptions(new common.ReduceDataOptionsBuilder().calcs(['lastNotNull']));
}

/** Each line is a query, and what its legend says after the profile and host. `limits` are drawn as dashed lines. */
export function graphPanel(
  spec: Basics & { lines: [expr: string, legend?: string][]; limits?: Scale; ofHost?: true },
): PanelBuilder {
  const owner = spec.ofHost ? '{{instance}}' : '{{profile}} @ {{instance}}';
  const panel = described(new timeseries.PanelBuilder(), spec)
    .targets(
      spec.lines.map(([expr, legend], position) =>
        query(expr, position)
          .range()
          .legendFormat(legend ? `${owner}: ${legend}` : owner),
      ),
    )
    .legend(
      new common.VizLegendOptionsBuilder()
        .showLegend(true)
        .displayMode(common.LegendDisplayMode.List)
        .placement(common.LegendPlacement.Bottom),
    )
    .tooltip(
      new common.VizTooltipOptionsBuilder().mode(common.TooltipDisplayMode.Multi).sort(common.SortOrder.Descending),
    )
    .axisSoftMin(0);
  if (!spec.limits) return panel;
  const [, ...steps] = spec.limits;
  return panel
    .thresholds(thresholds(spec.limits))
    .thresholdsStyle(new common.GraphThresholdsStyleConfigBuilder().mode(common.GraphThresholdsStyleMode.Dashed))
    .axisSoftMax(1.05 * Math.max(...steps.map(([value]) => value)));
}
