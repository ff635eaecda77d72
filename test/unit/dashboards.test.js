import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { AREAS } from '../../src/checks/catalogue/index.js';
import { shapeOf } from '../../src/checks/catalogue/language/check.js';

const read = (name) => JSON.parse(fs.readFileSync(`dashboards/${name}.json`, 'utf8'));
const [fleet, profile] = [read('fleet'), read('profile')];

describe.each([fleet, profile])('$title', (dashboard) => {
  const panels = dashboard.panels.filter(({ type }) => type !== 'row');
  const targets = panels.flatMap((panel) => panel.targets);

  test('it provisions unedited, with one datasource variable', () => {
    expect(JSON.stringify(dashboard)).not.toMatch(/__inputs|DS_PROMETHEUS/);
    expect(dashboard.templating.list.map(({ name, multi, allValue }) => [name, multi, allValue])).toEqual([
      ['datasource', false, undefined],
      ['job', true, '.+'],
      ['instance', true, '.+'],
      ['root', true, '.*'],
      ['profile', true, '.+'],
    ]);
    for (const user of [...panels, ...targets]) expect(user.datasource.uid).toBe('${datasource}');
  });

  test('panels are described, distinct, and do not overlap', () => {
    const cells = dashboard.panels.flatMap(({ gridPos: { x, y, w, h } }) =>
      Array.from({ length: w * h }, (_, cell) => `${x + (cell % w)},${y + Math.floor(cell / w)}`),
    );
    const refIds = panels.map((panel) => panel.targets.map(({ refId }) => refId));
    for (const values of [cells, dashboard.panels.map(({ id }) => id), panels.map(({ title }) => title), ...refIds])
      expect(new Set(values).size).toBe(values.length);
    for (const { title, description, fieldConfig, gridPos } of panels)
      expect([description, fieldConfig.defaults.unit, gridPos.x + gridPos.w <= 24].every(Boolean), title).toBe(true);
  });

  test('no query is too long to read', () => {
    expect(targets.filter(({ expr }) => expr.length > 700)).toEqual([]);
  });

  test('every query honours the variables, and every legend says whose line it is', () => {
    for (const { expr, range, legendFormat } of targets) {
      expect(expr).toContain('job=~"$job", instance=~"$instance');
      for (const [matchers] of expr.matchAll(/\{[^}]*\$profile[^}]*\}/g))
        expect(matchers, expr).toContain('root=~"$root');
      if (range) expect(legendFormat).toMatch(/\{\{device\}\} @ \{\{instance\}\}|\{\{instance\}\} \{\{root\}\}/);
    }
  });

  test('the first screen has the headline, the alerts and the profiles', () => {
    const first = panels.filter(({ gridPos }) => gridPos.y < 12).map(({ title }) => title);
    expect(first.slice(0, 4)).toEqual(['Urgent', 'Warnings', 'Hosts down', 'Paused profiles']);
    expect(first).toEqual(expect.arrayContaining(['Alerts', 'Profiles']));
  });

  test('every check on a profile has a column of the Profiles table', () => {
    const table = panels.find(({ title }) => title === 'Profiles');
    const shown = table.targets.flatMap(({ expr }) => /finding\{area=~"(.*?)"/.exec(expr)?.[1].split('|') ?? []);
    // The exporter's own checks concern every area, and show in Status.
    const areas = AREAS.filter(
      ({ name, checks }) => name !== 'exporter' && checks.some((one) => shapeOf(one).has('profile')),
    );
    expect(shown.sort()).toEqual(areas.map(({ name }) => name).sort());
  });
});

test('each dashboard keeps its uid, and links to the other in plain sight without its choice of profile', () => {
  expect([fleet.uid, profile.uid]).toEqual(['hermes-fleet', 'hermes-profile']);
  for (const [from, to] of [
    [fleet, profile],
    [profile, fleet],
  ]) {
    const [link] = from.links;
    expect(link.url).toMatch(new RegExp(`^/d/${to.uid}\\?.*root:queryparam`));
    expect(link.url).not.toContain('profile:');
    expect(link).not.toHaveProperty('placement');
  }
});
