import { createRequire } from 'node:module';

/**
 * What Grafana would show for a dashboard. Transformations, overrides, units, mappings and links run in Grafana's own
 * @grafana/data. What that package lacks is imitated here: variables, and turning Prometheus's replies into frames.
 */

const BROWSER = {
  navigator: { language: 'en-US', languages: ['en-US'] },
  window: { addEventListener() {}, localStorage: { getItem: () => null } },
};

const require = createRequire(import.meta.url);
const grafana = loadGrafana();
const { lastValueFrom } = require('rxjs');
const theme = grafana.createTheme();

/** The time range of every view. */
const RANGE_SECONDS = 120;
const ALL = '$__all';

/** Lends `work` the globals that Grafana expects, and takes them back: other test files share this process. */
function inBrowser(work, globals = BROWSER) {
  const lent = Object.keys(globals).filter((name) => !(name in globalThis));
  for (const name of lent) globalThis[name] = globals[name];
  try {
    return work();
  } finally {
    for (const name of lent) delete globalThis[name];
  }
}

function loadGrafana() {
  // It would take a window to mean a whole browser, so it loads before there is one.
  inBrowser(() => require('react-use'), { navigator: BROWSER.navigator });
  const loaded = inBrowser(() => require('@grafana/data'));

  const transformers = new Map(Object.values(loaded.standardTransformers).map((one) => [one.id, one]));
  loaded.standardTransformersRegistry.setInit(() =>
    [...transformers].map(([id, transformation]) => ({ id, name: id, transformation })),
  );
  const options = ['unit', 'decimals', 'displayName', 'noValue', 'thresholds', 'mappings', 'color', 'links'];
  const custom = ['cellOptions', 'hidden', 'lineStyle'].map((path) => `custom.${path}`);
  loaded.standardFieldConfigEditorRegistry.setInit(() =>
    [...options, ...custom].map((id) => ({
      id,
      name: id,
      path: id.replace('custom.', ''),
      isCustom: custom.includes(id),
      process: (value) => value,
      shouldApply: () => true,
    })),
  );
  return loaded;
}

const COLORS = new Map(
  Object.entries({ red: 'red', orange: 'orange', gray: 'grey', transparent: 'plain', text: 'plain' }).map(
    ([name, seen]) => [grafana.colorManipulator.asHexString(theme.visualization.getColorByName(name)), seen],
  ),
);
const colorName = (color) => COLORS.get(grafana.colorManipulator.asHexString(color)) ?? color;

/** "2 [red]", or just the text where it is plain. */
function shown(display, isColored) {
  const color = isColored ? colorName(display.color) : 'plain';
  return `${grafana.formattedValueToString(display).trim()}${color === 'plain' ? '' : ` [${color}]`}`;
}

/** Replaces `$name` and `${name.path:format}`, and leaves alone what is no variable, as Grafana does. */
function interpolator(dashboard, chosen) {
  const variables = new Map(dashboard.templating.list.map((variable) => [variable.name, variable]));
  const builtIn = { __range: `${RANGE_SECONDS}s`, __rate_interval: '10s', __url_time_range: 'from=now-2m&to=now' };

  function valueOf(name, path, format, context) {
    if (name === '__data') {
      const fields = grafana.getFieldDisplayValuesProxy(context);
      const text = String(fields[path.replace('fields.', '')] ?? '');
      return format === 'percentencode' ? encodeURIComponent(text) : encodeURI(text);
    }
    if (!variables.has(name)) return builtIn[name];
    const { current, allValue } = variables.get(name);
    const values = [chosen[name] ?? current?.value ?? 'prometheus'].flat();
    if (format === 'queryparam') return values.map((value) => `var-${name}=${encodeURIComponent(value)}`).join('&');
    if (values[0] === ALL) return allValue;
    const escaped = values.map((value) => value.replace(/[$^*{}[\]+?.()|]/g, '\\\\$&'));
    return escaped.length > 1 ? `(${escaped.join('|')})` : escaped[0];
  }
  return (text, scoped) =>
    text.replace(
      /\$(\w+)|\$\{(\w+)(?:\.([^:}]+))?(?::(\w+))?\}/g,
      (whole, bare, name, path, format) => valueOf(bare ?? name, path, format, scoped?.__dataContext?.value) ?? whole,
    );
}

function tableFrame({ refId }, result, isAlone) {
  if (isAlone && result.length === 0) return { refId, fields: [] };
  const labels = new Set(result.flatMap(({ metric }) => Object.keys(metric).sort()));
  const fields = [
    { name: 'Time', type: 'time', values: result.map(({ value }) => value[0] * 1000) },
    ...[...labels].map((name) => ({ name, type: 'string', values: result.map(({ metric }) => metric[name] ?? '') })),
    { name: isAlone ? 'Value' : `Value #${refId}`, type: 'number', values: result.map(({ value }) => +value[1]) },
  ];
  return { refId, fields };
}

function seriesFrame({ refId, legendFormat }, { metric, value, values = [value] }) {
  const config = { displayNameFromDS: legendFormat?.replace(/\{\{(\w+)\}\}/g, (_, label) => metric[label] ?? '') };
  const fields = [
    { name: 'Time', type: 'time', values: values.map(([time]) => time * 1000) },
    { name: 'Value', type: 'number', labels: metric, config, values: values.map(([, one]) => +one) },
  ];
  return { refId, fields };
}

/** Grafana gives every panel these when it loads one. */
function withDefaults({ fieldConfig, type }) {
  const green = { mode: 'absolute', steps: [{ color: 'green' }, { value: 80, color: 'red' }] };
  const color = { mode: type === 'timeseries' ? 'palette-classic' : 'thresholds' };
  const { defaults, overrides = [] } = structuredClone(fieldConfig);
  const filled = { color, thresholds: green, ...defaults };
  filled.thresholds.steps[0].value = -Infinity;
  return { defaults: filled, overrides };
}

const VIEWS = {
  stat(data, { options }, context) {
    const values = grafana.getFieldDisplayValues({ ...context, data, reduceOptions: options.reduceOptions });
    return values.map(({ display }) => shown(display, options.colorMode !== 'none')).join(' | ');
  },

  /** `rows` and `links` have an object for each row, by heading. */
  table(frames) {
    if (frames.length !== 1) throw new Error(`the table fell apart into ${frames.length} frames`);
    const [frame] = frames;
    const fields = frame.fields.filter(({ config }) => !config.custom?.hidden);
    const columns = fields.map((field) => grafana.getFieldDisplayName(field, frame));
    const eachCell = (read) =>
      Array.from({ length: frame.length }, (_, row) =>
        Object.fromEntries(fields.map((field, column) => [columns[column], read(field, row)])),
      );
    return {
      columns,
      rows: eachCell(({ display, values, config }, row) =>
        shown(display(values[row]), config.custom?.cellOptions?.type.startsWith('color')),
      ),
      links: eachCell((field, row) => field.getLinks({ valueRowIndex: row })[0]?.href),
    };
  },

  /** Each line's last value by its legend, with the colour of those that are dashed. */
  timeseries(frames) {
    const lines = frames.map((frame) => {
      const [, field] = frame.fields;
      const name = grafana.getFieldDisplayName(field, frame, frames).replace(/\s+/g, ' ').trim();
      return [name, shown(field.display(field.values.at(-1)), field.config.custom?.lineStyle?.fill === 'dash')];
    });
    const byName = Object.fromEntries(lines);
    if (Object.keys(byName).length < lines.length) throw new Error(`lines share a legend: ${lines.join('; ')}`);
    return byName;
  },
};

/**
 * Every panel's view by its title, or those of `only`. `variables` are what the viewer chose; the rest have their saved
 * values. `onReply` is told of each query's result.
 */
export async function viewDashboard(dashboard, prometheus, { variables = {}, time, only, onReply } = {}) {
  const replaceVariables = interpolator(dashboard, variables);
  const end = time ?? Math.floor(Date.now() / 1000);

  async function framesOf(panel, target) {
    const query = replaceVariables(target.expr);
    const { result } = await (target.instant
      ? prometheus.api('query', { query, time: end })
      : prometheus.api('query_range', { query, start: end - RANGE_SECONDS, end, step: 4 }));
    onReply?.(panel, target, result);
    return target.format === 'table'
      ? [tableFrame(target, result, panel.targets.length === 1)]
      : result.map((series) => seriesFrame(target, series));
  }

  async function view(panel) {
    const replies = await Promise.all(panel.targets.map((target) => framesOf(panel, target)));
    const frames = replies.flat().map(grafana.createDataFrame);
    const transformed = await inBrowser(() =>
      lastValueFrom(grafana.transformDataFrame(panel.transformations ?? [], frames)),
    );
    const context = { fieldConfig: withDefaults(panel), replaceVariables, theme, timeZone: 'utc' };
    return inBrowser(() =>
      VIEWS[panel.type](grafana.applyFieldOverrides({ ...context, data: transformed }), panel, context),
    );
  }

  const views = {};
  for (const panel of dashboard.panels) {
    if (panel.type === 'row' || (only && !only.includes(panel.title))) continue;
    views[panel.title] = await view(panel).catch((cause) => {
      throw new Error(`${panel.title}: ${cause.message}`, { cause });
    });
  }
  return views;
}
