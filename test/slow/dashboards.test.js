import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { DEFINITIONS } from '../../src/exposition/definitions.js';
import { GENERATED_FILES } from '../../scripts/generated-files.ts';
import { makeHome, now, serve } from '../support/fixtures.js';
import { startPrometheus } from '../support/monitoring.js';
import { needPrograms } from '../support/needs.js';

const DASHBOARDS = ['fleet', 'profile'].map((name) => JSON.parse(fs.readFileSync(`dashboards/${name}.json`, 'utf8')));
const PANELS = DASHBOARDS.flatMap(({ panels }) => panels);
const panel = (title, type) => PANELS.find((one) => one.title === title && one.type === type);

test.each(Object.keys(GENERATED_FILES))('%s is up to date; if not, run "npm run generate"', (file) => {
  expect(fs.readFileSync(file, 'utf8')).toBe(GENERATED_FILES[file]);
});

describe.each(DASHBOARDS)('$title', (dashboard) => {
  const { panels, templating } = dashboard;

  test('it provisions unedited, with one datasource variable', () => {
    expect(JSON.stringify(dashboard)).not.toMatch(/__inputs|DS_PROMETHEUS/);
    expect(templating.list.map(({ name, multi, allValue }) => [name, multi, allValue])).toEqual([
      ['datasource', false, undefined],
      ...['job', 'instance', 'profile'].map((name) => [name, true, '.+']),
    ]);
    for (const user of [...panels, ...panels.flatMap(({ targets }) => targets)])
      expect(user.datasource.uid).toBe('${datasource}');
  });

  test('panels are described, distinct, and do not overlap', () => {
    const cells = panels.flatMap(({ gridPos: { x, y, w, h } }) =>
      Array.from({ length: w * h }, (_, cell) => `${x + (cell % w)},${y + Math.floor(cell / w)}`),
    );
    for (const values of [
      cells,
      panels.map(({ id }) => id),
      ...panels.map(({ targets }) => targets.map(({ refId }) => refId)),
    ]) {
      expect(new Set(values).size).toBe(values.length);
    }
    for (const { title, description, fieldConfig, gridPos } of panels) {
      expect([title, description, fieldConfig.defaults.unit, gridPos.x + gridPos.w <= 24].every(Boolean), title).toBe(
        true,
      );
    }
  });

  test('every selector names a real metric and honours the variables, and every legend says whose line it is', () => {
    for (const { expr, range, legendFormat } of panels.flatMap(({ targets }) => targets)) {
      for (const [, name, matchers = ''] of expr.matchAll(/\b(hermes_fleet_\w+|ALERTS|up)\b(\{.*?\})?/g)) {
        expect(DEFINITIONS.has(name.replace('hermes_fleet_', '')) || !name.startsWith('hermes'), name).toBe(true);
        expect(matchers, expr).toContain('job=~"$job", instance=~"$instance"');
      }
      if (range)
        expect(legendFormat).toContain(expr.includes('$profile') ? '{{profile}} @ {{instance}}' : '{{instance}}');
    }
  });
});

test('on a fresh Prometheus, every query of every panel has data, and hosts stay apart', async (context) => {
  needPrograms(context, 'prometheus');
  const other = makeHome({ default: { store: { messages: 7 } }, oak: { store: { messages: 9 } } });
  const prometheus = await startPrometheus({ hosts: { demo: await serve(['--demo']), other: await other.serve() } });
  const fill = (expr, instance = '.+', profile = '.+') =>
    expr.replaceAll('$job', '.+').replaceAll('$instance', instance).replaceAll('$profile', profile);
  const hasData = async ({ expr, range }) => {
    const { result } = await prometheus.api(range ? 'query_range' : 'query', {
      query: fill(expr),
      start: now() - 60,
      end: now(),
      step: 1,
    });
    return result.length > 0;
  };

  const queries = PANELS.flatMap(({ title, targets }) => targets.map((target) => ({ title, ...target })));
  const empty = async () =>
    (
      await Promise.all(queries.map(async (query) => ((await hasData(query)) ? [] : `${query.title} ${query.refId}`)))
    ).flat();
  await expect.poll(empty, { interval: 1000 }).toEqual([]);
  expect(PANELS.length).toBeGreaterThanOrEqual(15);

  const messagesColumn = panel('Profiles', 'table').targets.find(({ expr }) =>
    expr.includes('hermes_fleet_messages'),
  ).expr;
  expect(await prometheus.query(fill(messagesColumn, '.+', 'default'))).toEqual(
    expect.arrayContaining([
      { instance: 'demo', profile: 'default', value: 58_471 },
      { instance: 'other', profile: 'default', value: 7 },
    ]),
  );
  const headline = async (...scope) =>
    (await prometheus.query(fill(panel('Need attention', 'stat').targets[0].expr, ...scope)))[0]?.value;
  // fir's only red state is a job that names an archived skill.
  expect([
    await headline('demo', 'fir'),
    await headline('demo', 'birch'),
    await headline('other'),
    await headline('nowhere'),
  ]).toEqual([1, 0, 0, undefined]);
});
