import * as dashboard from '@grafana/grafana-foundation-sdk/dashboard';
import { PREFIX } from '../../src/exposition/definitions.js';
import { DATASOURCE, type PanelBuilder } from './panels.js';

const GRID_WIDTH = 24;
const TAG = 'hermes';

/** Panels side by side, of equal width. */
export type Shelf = [height: number, ...panels: PanelBuilder[]];

function labelVariable(name: string, selector: string): dashboard.QueryVariableBuilder {
  const query = `label_values(${PREFIX}${selector}, ${name})`;
  return new dashboard.QueryVariableBuilder(name)
    .label(name)
    .datasource(DATASOURCE)
    .query(query)
    .definition(query)
    .refresh(dashboard.VariableRefresh.OnTimeRangeChanged)
    .sort(dashboard.VariableSort.AlphabeticalAsc)
    .multi(true)
    .includeAll(true)
    .allValue('.+')
    .current({ text: ['All'], value: ['$__all'] });
}

/** The variables, links and layout that both dashboards share. */
export function buildDashboard(spec: {
  uid: string;
  title: string;
  description: string;
  shelves: Shelf[];
}): dashboard.Dashboard {
  const builder = new dashboard.DashboardBuilder(spec.title)
    .uid(spec.uid)
    .description(spec.description)
    .tags([TAG])
    .time({ from: 'now-6h', to: 'now' })
    .refresh('1m')
    .tooltip(dashboard.DashboardCursorSync.Crosshair)
    .link(
      new dashboard.DashboardLinkBuilder('Hermes')
        .type(dashboard.DashboardLinkType.Dashboards)
        .tags([TAG])
        .includeVars(true)
        .keepTime(true),
    )
    .withVariable(new dashboard.DatasourceVariableBuilder('datasource').label('Data source').type('prometheus'))
    .withVariable(labelVariable('job', 'exporter_build_info'))
    .withVariable(labelVariable('instance', 'exporter_build_info{job=~"$job"}'))
    .withVariable(labelVariable('profile', 'profile_info{job=~"$job", instance=~"$instance"}'));

  let [id, y] = [0, 0];
  for (const [h, ...panels] of spec.shelves) {
    const w = Math.floor(GRID_WIDTH / panels.length);
    for (const [position, panel] of panels.entries())
      builder.withPanel(panel.id(++id).gridPos({ x: position * w, y, w, h }));
    y += h;
  }
  return builder.build();
}
