import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { makeHome, REBUILD_TRIGRAM, tempFolder } from '../support/fixtures.js';
import { freeAddress, startAgent, startAlertmanager, startPrometheus } from '../support/monitoring.js';
import { needPrograms } from '../support/needs.js';

/** Exporters that go away, on a real Prometheus and Alertmanager. A second stands for a minute of the rules. */

const hole = { store: { messages: 3000, trigramDocuments: 200 } };
const names = (alerts) => [...new Set(alerts.map(({ instance, alertname }) => `${instance} ${alertname}`))].sort();

test('a page survives an outage, and a restart into a pause with or without a history, and ends with the mend', async (context) => {
  needPrograms(context, 'prometheus', 'prometheus-alertmanager');
  const home = makeHome({ default: hole });
  const flags = {
    forgets: ['--web.listen-address', await freeAddress(), '--no-history'],
    remembers: ['--web.listen-address', await freeAddress(), '--history.file', `${tempFolder()}/history.db`],
  };
  const start = async () => ({
    forgets: await home.serve(flags.forgets),
    remembers: await home.serve(flags.remembers),
  });
  const [hosts, alertmanager] = [await start(), await startAlertmanager()];
  const prometheus = await startPrometheus({ hosts, alertmanager });
  const both = (alert) => [`forgets ${alert}`, `remembers ${alert}`];
  const [pages, downs] = [both('HermesTrigramCoverageLow'), both('HermesExporterDown')];
  await expect.poll(() => names(alertmanager.pages())).toEqual(pages);
  const activeSince = async () =>
    (await prometheus.api('alerts')).alerts
      .filter(({ labels }) => labels.alertname === 'HermesTrigramCoverageLow')
      .map(({ state, activeAt }) => `${state} ${activeAt}`)
      .sort();
  const before = await activeSince();

  for (const host of Object.values(hosts)) await host.stop();
  await expect.poll(() => names(alertmanager.pages())).toEqual([...pages, ...downs].sort());
  await sleep(10_000);
  fs.writeFileSync(`${home.root}/.exporter-pause`, '');
  await start();
  await expect.poll(() => names(alertmanager.pages('resolved'))).toEqual(downs);
  expect(await activeSince()).toEqual(before);

  home.sql('default', REBUILD_TRIGRAM);
  fs.rmSync(`${home.root}/.exporter-pause`);
  await expect.poll(() => names(alertmanager.pages('resolved'))).toEqual([...pages, ...downs].sort());
  expect(await prometheus.ruleErrors()).toEqual([]);
});

test('of two hosts that send their own metrics and vanish, the one that sleeps pages nobody, and both keep their pages', async (context) => {
  needPrograms(context, 'prometheus', 'prometheus-alertmanager');
  const alertmanager = await startAlertmanager();
  // Prometheus would go on seeing a host's last samples for 5 minutes.
  const flags = ['--web.enable-remote-write-receiver', '--query.lookback-delta=10s'];
  const receiver = await startPrometheus({ scrapeConfigs: [], alertmanager, flags });
  const agents = [];
  for (const instance of ['laptop', 'mini']) {
    const exporter = await makeHome({ default: hole }).serve(['--hostname', instance]);
    agents.push(await startAgent({ exporter, receiver, instance, sleeps: instance === 'laptop' }));
  }
  const pages = ['laptop HermesTrigramCoverageLow', 'mini HermesTrigramCoverageLow'];
  await expect.poll(() => names(alertmanager.pages())).toEqual(expect.arrayContaining(pages));
  expect(alertmanager.pages().find(({ instance }) => instance === 'mini').description).toMatch(
    /^default on mini \(mini:\//,
  );

  for (const agent of agents) await agent.stop('SIGKILL');
  await expect.poll(() => names(alertmanager.pages())).toContain('mini HermesExporterDown');
  await expect.poll(() => receiver.query('up')).toEqual([]);
  await sleep(10_000);
  const firing = await receiver.query('ALERTS{alertstate="firing", alertname=~"Hermes(Trigram|Exporter).*"}');
  expect(names(firing)).toEqual([...pages, 'mini HermesExporterDown'].sort());
  expect(names(alertmanager.pages())).not.toContain('laptop HermesExporterDown');
  expect(names(alertmanager.pages('resolved').filter(({ instance }) => instance))).toEqual([]);
  expect(await receiver.ruleErrors()).toEqual([]);
});
