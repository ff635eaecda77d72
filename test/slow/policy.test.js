import fs from 'node:fs';
import { expect, test } from 'vitest';
import { memoryText } from '../../src/demo/home.js';
import { makeHome, run, serve, tempFolder } from '../support/fixtures.js';
import { startAlertmanager, startPrometheus } from '../support/monitoring.js';
import { needPrograms } from '../support/needs.js';
import { configFile } from '../support/policy.js';

/** Policies, roots and pauses, on a real Prometheus and Alertmanager with the shipped files. */

const small = { store: { messages: 400 } };
const hole = { store: { messages: 3000, trigramDocuments: 200 } };
const nameOf = ({ root, profile, alertname }) => `${[root, profile].filter(Boolean).join('/')} ${alertname}`;
const names = (alerts) => [...new Set(alerts.map(nameOf))].sort();

test('two exporters with different policies each get their own alerts, and their reports agree', async (context) => {
  needPrograms(context, 'prometheus');
  const home = makeHome({
    default: { ...small, 'memories/MEMORY.md': memoryText(1900) },
    ada: hole,
    old: { ...small, 'memories/MEMORY.md': memoryText(2190) },
  });
  const policies = {
    a: 'thresholds: {memory-percent: 85%}\nprofiles: {old: {retired: true}}\naccept: [{alert: HermesTrigramCoverageLow, profile: ada}]',
    b: 'profiles: {ada: {thresholds: {store-large: 100kb}}}\naccept: [{alert: HermesTrigramCoverageLow, until: 2020-01-01}]',
  };
  const expected = {
    a: ['default HermesMemoryNearlyFull'],
    b: [
      'ada HermesSearchIndexIncomplete',
      'ada HermesStoreLarge',
      'ada HermesTrigramCoverageLow',
      'old HermesMemoryNearlyFull',
    ],
  };
  const flagsOf = (host) => [
    '--config.file',
    configFile(policies[host]),
    '--no-collector.pages',
    '--no-collector.disk',
  ];
  const prometheus = await startPrometheus({
    hosts: { a: await home.serve(flagsOf('a')), b: await home.serve(flagsOf('b')) },
  });

  for (const host of ['b', 'a']) {
    const alerts = (state) => prometheus.query(`ALERTS{instance="${host}", severity!="info", alertstate=~"${state}"}`);
    await expect.poll(async () => names(await alerts('firing'))).toEqual(expected[host]);
    await expect.poll(async () => names(await alerts('.+'))).toEqual(expected[host]);
    const { findings } = JSON.parse((await run(['report', '--json', ...home.flags, ...flagsOf(host)])).stdout);
    const raised = findings.filter(({ severity }) => severity !== 'info');
    expect(names(raised.map(({ alert, labels }) => ({ ...labels, alertname: alert })))).toEqual(expected[host]);
  }
  expect(await prometheus.ruleErrors()).toEqual([]);
});

test('two roots that each have a `default` stay apart, and a pause or a lost home resolves no page', async (context) => {
  needPrograms(context, 'prometheus', 'prometheus-alertmanager');
  // Coverage above 100% hides this hole, so in `work` only the alert that the other root's page inhibits can fire.
  const hidden = { store: { messages: 3000, content: 500, trigramDocuments: 1000 } };
  const folder = tempFolder();
  const [home, work] = [makeHome({ default: hole }, `${folder}/home`), makeHome({ default: hidden }, `${folder}/work`)];
  const alertmanager = await startAlertmanager();
  const exporter = await serve([...home.flags, '--hermes.home', work.root, '--no-collector.disk']);
  const prometheus = await startPrometheus({ hosts: { a: exporter }, alertmanager });

  const holes = ['home/default HermesTrigramCoverageLow', 'work/default HermesSearchIndexIncomplete'];
  await expect.poll(() => names(alertmanager.pages())).toEqual(holes);
  for (const { root, description } of alertmanager.pages()) expect(description).toContain(`:${folder}/${root}, `);

  fs.writeFileSync(`${home.root}/.exporter-pause`, '');
  fs.renameSync(work.root, `${folder}/unmounted`);
  await expect.poll(() => names(alertmanager.pages())).toEqual([holes[0], 'work HermesHomeMissing', holes[1]]);

  const { alerts } = await prometheus.api('alerts');
  const standing = alerts.filter(({ labels, state }) => state === 'firing' && holes.includes(nameOf(labels)));
  expect(standing.map(({ labels }) => labels.root).sort()).toEqual(['home', 'work']);
  expect(standing.find(({ labels }) => labels.root === 'work').annotations.description).toContain('as last seen');
  expect(alertmanager.pages('resolved')).toEqual([]);
  expect(alertmanager.delivered.filter(({ path }) => path === '/warning')).toEqual([]);
  expect(await prometheus.ruleErrors()).toEqual([]);
});
