import * as common from '@grafana/grafana-foundation-sdk/common';
import * as dashboard from '@grafana/grafana-foundation-sdk/dashboard';
import * as prometheus from '@grafana/grafana-foundation-sdk/prometheus';
import * as stat from '@grafana/grafana-foundation-sdk/stat';
import type * as table from '@grafana/grafana-foundation-sdk/table';
import type * as timeseries from '@grafana/grafana-foundation-sdk/timeseries';
import { PLAIN, UNKNOWN, whenAbsent, type Display } from './display.js';

export const DATASOURCE = { type: 'prometheus', uid: '${datasource}' };

export type PanelBuilder = stat.PanelBuilder | table.PanelBuilder | timeseries.PanelBuilder;
export type Override = dashboard.FieldConfigSource['overrides'][number];

export interface Titled {
  title: string;
  description: string;
}

export const refId = (position: number): string => String.fromCharCode('A'.charCodeAt(0) + position);

export function query(expr: string, position: number): prometheus.DataqueryBuilder {
  return new prometheus.DataqueryBuilder().datasource(DATASOURCE).refId(refId(position)).expr(expr);
}

/** Grafana's default thresholds are green and red, so every panel gets a plain one in their place. */
export function titled<Builder extends PanelBuilder>(builder: Builder, { title, description }: Titled): Builder {
  const plain = new dashboard.ThresholdsConfigBuilder()
    .mode(dashboard.ThresholdsMode.Absolute)
    .steps([{ value: null, color: PLAIN }]);
  builder.title(title).description(description).datasource(DATASOURCE).thresholds(plain);
  return builder;
}

/** Sets those of the properties that have a value. */
export function override(matcher: Override['matcher'], properties: Record<string, unknown>): Override {
  const given = Object.entries(properties).filter(([, value]) => value !== undefined);
  return { matcher, properties: given.map(([id, value]) => ({ id, value })) };
}

export function statPanel(spec: Titled & Display & { expr: string }): PanelBuilder {
  const panel = titled(new stat.PanelBuilder(), spec)
    .withTarget(query(spec.expr, 0).instant())
    .unit(spec.unit ?? 'none')
    .mappings([...(spec.mappings ?? []), whenAbsent(UNKNOWN)])
    .colorMode(common.BigValueColorMode.BackgroundSolid)
    .graphMode(common.BigValueGraphMode.None)
    .reduceOptions(new common.ReduceDataOptionsBuilder().calcs(['lastNotNull']));
  return spec.decimals === undefined ? panel : panel.decimals(spec.decimals);
}
