import * as dashboard from '@grafana/grafana-foundation-sdk/dashboard';
import { PREFIX } from '../../src/checks/catalogue/language/metrics.js';
import { dashboardUrl } from './links.js';
import { DATASOURCE, type PanelBuilder, type Titled } from './panels.js';

const GRID_WIDTH = 24;
const ALL = { text: ['All'], value: ['$__all'] };

/** Panels side by side, of equal width. */
export type Strip = [height: number, ...panels: PanelBuilder[]];

/** Strips under a heading that folds them away. */
export interface Section {
  title: string;
  strips: Strip[];
}

interface DashboardSpec extends Titled {
  uid: string;
  /** The profile that it opens on. With none, all of them. */
  profile?: string;
  linksTo: { uid: string; title: string };
  top: Strip[];
  sections: Section[];
}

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
    .current(ALL);
}

/** The variables, link and layout that both dashboards share. */
export function buildDashboard(spec: DashboardSpec): dashboard.Dashboard {
  const hosts = 'job=~"$job", instance=~"$instance"';
  const builder = new dashboard.DashboardBuilder(spec.title)
    .uid(spec.uid)
    .description(spec.description)
    .tags(['hermes'])
    .time({ from: 'now-6h', to: 'now' })
    .refresh('1m')
    .tooltip(dashboard.DashboardCursorSync.Crosshair)
    .link(
      new dashboard.DashboardLinkBuilder(spec.linksTo.title)
        .type(dashboard.DashboardLinkType.Link)
        .icon('dashboard')
        .url(dashboardUrl(spec.linksTo.uid))
        .keepTime(true),
    )
    .withVariable(new dashboard.DatasourceVariableBuilder('datasource').label('Data source').type('prometheus'))
    .withVariable(labelVariable('job', 'exporter_build_info'))
    .withVariable(labelVariable('instance', 'exporter_build_info{job=~"$job"}'))
    // "All" must also match the series that have no root.
    .withVariable(labelVariable('root', `profile_info{${hosts}}`).allValue('.*'))
    .withVariable(
      labelVariable('profile', `profile_info{${hosts}, root=~"$root"}`).current(
        spec.profile ? { text: [spec.profile], value: [spec.profile] } : ALL,
      ),
    );
  layOut(builder, spec);

  const built = builder.build();
  // The SDK's default would put the link away in a menu.
  for (const link of built.links ?? []) delete link.placement;
  return built;
}

function layOut(builder: dashboard.DashboardBuilder, { top, sections }: DashboardSpec): void {
  let id = 0;
  let y = 0;
  function place([h, ...panels]: Strip): void {
    const edge = (position: number): number => Math.round((position * GRID_WIDTH) / panels.length);
    for (const [position, panel] of panels.entries())
      builder.withPanel(panel.id(++id).gridPos({ x: edge(position), y, w: edge(position + 1) - edge(position), h }));
    y += h;
  }

  top.forEach(place);
  for (const { title, strips } of sections) {
    builder.withRow(new dashboard.RowBuilder(title).id(++id).gridPos({ x: 0, y: y++, w: GRID_WIDTH, h: 1 }));
    strips.forEach(place);
  }
}
