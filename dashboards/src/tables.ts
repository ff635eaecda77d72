import * as prometheus from '@grafana/grafana-foundation-sdk/prometheus';
import * as table from '@grafana/grafana-foundation-sdk/table';
import { whenAbsent, words, type Display } from './display.js';
import { PROFILE_LINK, type Link } from './links.js';
import { override, query, refId, titled, type Override, type PanelBuilder, type Titled } from './panels.js';
import { aggregate, copyLabel, withDefault } from './queries.js';

interface Styled extends Display {
  name: string;
  link?: Link;
  width?: number;
  /** It is there for a link to read. */
  isHidden?: boolean;
}

/** One of the labels that tell the rows apart. */
export interface KeyColumn extends Styled {
  key: string;
  /** Some rows lack it. */
  isOptional?: boolean;
}

/** A query's value or, with `label`, that label of its series. */
export interface QueryColumn extends Styled {
  expr: string;
  label?: string;
}

export type Column = KeyColumn | QueryColumn;

interface TableSpec extends Titled {
  /** A selector with a series for each row, where the first value lacks some. */
  rows?: string;
  /** The first value among them sorts the rows, highest first, and the keys break ties. */
  columns: Column[];
  /** A shorter query that has a result whenever the first value has. */
  subjects?: string;
}

/** Prometheus drops an empty label, and Grafana then drops its column. */
const BLANK = ' ';
const DASH = '-';
/** Stands for an absent value in the column that sorts, since Grafana cannot sort around a gap. */
const GAP = '-1e9';

export const PROFILE_COLUMN: KeyColumn = { name: 'Profile', key: 'profile', link: PROFILE_LINK };
/** Grafana leaves it out where no exporter has several roots. */
export const ROOT_COLUMN: KeyColumn = { name: 'Root', key: 'root' };
export const HOST_COLUMN: KeyColumn = { name: 'Host', key: 'instance', width: 150 };
export const OWNER_COLUMNS = [PROFILE_COLUMN, ROOT_COLUMN, HOST_COLUMN];

export const heading = (name: string): string => name.replace(/^./, (first) => first.toUpperCase());

const namesOf = (keys: KeyColumn[]): string[] => keys.map(({ key }) => key);
const isKey = (column: Column): column is KeyColumn => 'key' in column;

export function tablePanel(spec: TableSpec): PanelBuilder {
  const { columns } = spec;
  const keys = columns.filter(isKey);
  const queried = columns.filter((column): column is QueryColumn => !isKey(column));
  const first = queried.find(({ label }) => !label);
  if (!first) throw new Error(`the table ${spec.title} has no value to sort by`);

  const subjects = spec.subjects ?? spec.rows ?? first.expr;
  const queries = queried.map((column) => {
    if (column === first && spec.rows) return byKeys(`${column.expr} or ${GAP} * ${spec.rows} ^ 0`, keys);
    return column.label ? textQuery(column, column.label, keys, subjects) : byKeys(column.expr, keys);
  });
  queries.push(`${standIn(keys)} unless on () (${subjects})`);
  const fieldOf = (column: Column): string => {
    if (isKey(column)) return column.key;
    if (column.label) return textField(column);
    return `Value #${refId(queried.indexOf(column))}`;
  };
  const fields = columns.map(fieldOf);
  // Each sort keeps the order of ties, so the last one counts most.
  const sorts = [...keys.toReversed().map(({ key }) => ({ field: key })), { field: fieldOf(first), desc: true }];

  return (
    titled(new table.PanelBuilder(), spec)
      .targets(
        queries.map((expr, position) => query(expr, position).instant().format(prometheus.PromQueryFormat.Table)),
      )
      // Any other unit would turn a name such as 007 into a number.
      .unit('string')
      .minWidth(100)
      .transformations([
        // First, since an empty reply has only Time in common with the rest.
        { id: 'merge', options: {} },
        { id: 'filterFieldsByName', options: { include: { names: fields } } },
        ...sorts.map((sort) => ({ id: 'sortBy', options: { sort: [sort] } })),
        {
          id: 'organize',
          options: {
            indexByName: Object.fromEntries(fields.map((field, position) => [field, position])),
            renameByName: Object.fromEntries(columns.map((column) => [fieldOf(column), column.name])),
          },
        },
      ])
      .overrides(columns.map(styleOf))
  );
}

function byKeys(expr: string, keys: KeyColumn[], ...more: string[]): string {
  const grouped = aggregate('max', [...namesOf(keys), ...more], expr);
  return keys.filter(({ isOptional }) => isOptional).reduce((rest, { key }) => withDefault(rest, key, BLANK), grouped);
}

/** With no rows one stands in, which keeps the columns and says that there are none. */
function standIn(keys: KeyColumn[]): string {
  return keys
    .filter((column) => column !== ROOT_COLUMN)
    .reduce((rest, { key }, position) => withDefault(rest, key, position === 0 ? 'none seen' : BLANK), 'vector(0)');
}

/** Two columns may read labels of one name, such as `version`, so each gets a copy of its own. */
const textField = ({ name }: QueryColumn): string => `${name.toLowerCase().replace(/\W+/g, '_')}_text`;

/** Rows with no such label get a dash, so that the column is there even when all lack it. */
function textQuery(column: QueryColumn, label: string, keys: KeyColumn[], rows: string): string {
  const field = textField(column);
  const known = byKeys(copyLabel(column.expr, label, field), keys, field);
  const all = `${known} or on (${namesOf(keys).join(', ')}) ${byKeys(rows, keys)} or on () vector(0)`;
  return withDefault(all, field, DASH);
}

function styleOf(column: Column): Override {
  const { name, unit, decimals, mappings = [], absent = { text: DASH }, link, width, isColored, isHidden } = column;
  return override(
    { id: 'byName', options: name },
    {
      unit,
      decimals,
      mappings: isKey(column) ? column.mappings : [words({ [Number(GAP)]: absent }), ...mappings, whenAbsent(absent)],
      links: link && [link],
      'custom.minWidth': width,
      'custom.cellOptions': isColored && { type: 'color-background', mode: 'basic' },
      // Newer releases of Grafana read the second.
      'custom.hidden': isHidden,
      'custom.hideFrom.viz': isHidden,
    },
  );
}
