import * as common from '@grafana/grafana-foundation-sdk/common';
import * as dashboard from '@grafana/grafana-foundation-sdk/dashboard';
import * as prometheus from '@grafana/grafana-foundation-sdk/prometheus';
import * as table from '@grafana/grafana-foundation-sdk/table';
import { MIB } from '../../src/system/files.js';
import { DAY, HOUR } from '../../src/system/time.js';
import { described, query, refId, thresholds, unknownAs, type PanelBuilder, type Scale } from './panels.js';

/**
 * How many base units make one of a column's. The query divides and the heading names the unit, because Grafana's
 * JSON Schema admits only objects as overrides, and a unit is a string.
 */
const UNIT_SIZES = { MiB: MIB, '%': 0.01, hours: HOUR, days: DAY };

export interface Column {
  name: string;
  expr: string;
  unit?: keyof typeof UNIT_SIZES;
  /** In base units. */
  scale?: Scale;
}

interface TableSpec {
  title: string;
  description: string;
  by: string[];
  /** The first one sorts the rows. */
  columns: [Column, ...Column[]];
  rowLink?: string;
}

const heading = ({ name, unit }: Column): string => (unit ? `${name} (${unit})` : name);

/** A row for each combination of the `by` labels, and a column for each query. */
export function tablePanel({ title, description, by, columns, rowLink }: TableSpec): PanelBuilder {
  // Grafana numbers the value fields only where there are several.
  const fields = columns.map((_, position) => (columns.length === 1 ? 'Value' : `Value #${refId(position)}`));
  const targets = columns.map(({ expr, unit }, position) =>
    query(`max by (${by.join(', ')}) (${expr})${unit ? ` / ${UNIT_SIZES[unit]}` : ''}`, position)
      .instant()
      .format(prometheus.PromQueryFormat.Table),
  );
  const panel = described(new table.PanelBuilder(), { title, description, unit: 'none' })
    .targets(targets)
    .mappings(unknownAs('-'))
    .minWidth(90)
    .sortBy([new common.TableSortByFieldStateBuilder().displayName(heading(columns[0])).desc(true)])
    // An empty reply has only Time in common with the rest, and frames with nothing in common are not merged.
    .withTransformation({ id: 'merge', options: {} })
    .withTransformation({ id: 'filterFieldsByName', options: { exclude: { names: ['Time'] } } })
    .withTransformation({
      id: 'organize',
      options: {
        indexByName: Object.fromEntries([...by, ...fields].map((name, index) => [name, index])),
        renameByName: Object.fromEntries(columns.map((column, position) => [fields[position] ?? '', heading(column)])),
      },
    });
  if (rowLink)
    panel.dataLinks([
      new dashboard.DashboardLinkBuilder('Open this profile').type(dashboard.DashboardLinkType.Link).url(rowLink),
    ]);

  return panel.overrides(columns.flatMap((column) => (column.scale ? colorOverride(column, column.scale) : [])));
}

function colorOverride(column: Column, [lowest, ...steps]: Scale): dashboard.FieldConfigSource['overrides'][number] {
  const size = column.unit ? UNIT_SIZES[column.unit] : 1;
  const scaled = thresholds([lowest, ...steps.map(([value, color]): (typeof steps)[number] => [value / size, color])]);
  return {
    matcher: { id: 'byNames', options: { mode: 'include', names: [heading(column)] } },
    properties: [
      { id: 'thresholds', value: scaled.build() },
      { id: 'color', value: { mode: 'thresholds' } },
      { id: 'custom.cellOptions', value: { type: 'color-background' } },
    ],
  };
}
