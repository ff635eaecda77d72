import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { CENSUS } from '../../src/demo/census.js';
import { makeHome } from '../support/fixtures.js';
import { startAlertmanager, startPrometheus } from '../support/monitoring.js';
import { needPrograms } from '../support/needs.js';

const MIB = 1024 * 1024;
const small = { store: { messages: 400 } };
const hole = { store: { messages: 3000, trigramDocuments: 200 } };
const names = (alerts) =>
  alerts.map(({ instance, profile, alertname }) => `${instance}/${profile ?? ''} ${alertname}`).sort();

/** Long enough for anything that should stay quiet to have been delivered. */
const settle = () => sleep(10_000);

async function starve(home, profile, bytes) {
  const [writer, reader] = [await home.writer(profile), await home.writer(profile)];
  await writer.append(1);
  await reader.holdRead();
  await writer.churn(bytes);
  await writer.appendEvery(500, 1);
}

test('from a store on disk to a delivered page', async (context) => {
  needPrograms(context, 'prometheus', 'prometheus-alertmanager');
  const thirty = { store: { messages: 4000, layout: 'interactive', interactive: 600 } };
  const home = makeHome({
    default: small,
    hole,
    design: { store: CENSUS.default },
    thirty,
    slow: small,
    fast: small,
    starved: small,
  });
  for (const [profile, everyMs] of [
    ['slow', 3000],
    ['fast', 10],
  ]) {
    const writer = await home.writer(profile);
    await writer.pinWal();
    await writer.appendEvery(everyMs, 2);
  }
  await starve(home, 'starved', 17 * MIB);

  const alertmanager = await startAlertmanager();
  const prometheus = await startPrometheus({ hosts: { a: await home.serve() }, alertmanager });
  const expected = [
    'a/design HermesTrigramCoverageLow',
    'a/fast HermesWalPinned',
    'a/hole HermesTrigramCoverageLow',
    'a/slow HermesWalPinned',
    'a/starved HermesWalCheckpointStalled',
  ];
  await expect.poll(() => names(alertmanager.pages())).toEqual(expected);

  const said = (profile) => alertmanager.pages().find((page) => page.profile === profile).description;
  expect(said('hole')).toMatch(/rows are missing.* Coverage: 13.33%/);
  expect(said('design')).toMatch(/by design. Coverage: 1.508%/);
  for (const profile of ['slow', 'fast']) expect(said(profile)).toMatch(/Size: 64MiB. Next: Nothing is at risk/);

  expect(said('hole')).toContain(`hole on a (${hostname()}:${home.root}, cause missing_rows): `);

  // The page's own command mends it.
  const [, file, sql] = /`sqlite3 (\S+) "(.*?)"`/.exec(said('hole'));
  expect(file).toBe(home.store('hole'));
  home.sql('hole', sql);
  await expect.poll(() => names(alertmanager.pages('resolved'))).toEqual(['a/hole HermesTrigramCoverageLow']);
  await settle();
  // The message that resolves one profile names the others of its alert again.
  expect([...new Set(names(alertmanager.pages()))]).toEqual(expected);
  expect(names(alertmanager.delivered.filter(({ path }) => path === '/warning'))).toEqual([
    'a/thirty HermesTrigramCoverageLow',
  ]);
  expect(await prometheus.ruleErrors()).toEqual([]);
});

test('hosts whose profile names overlap are kept apart', async (context) => {
  needPrograms(context, 'prometheus', 'prometheus-alertmanager');
  // Coverage above 100% hides this hole, so on b only the alert that a's coverage page inhibits can fire.
  const hidden = { store: { messages: 3000, content: 500, trigramDocuments: 1000 } };
  const [a, b, c] = [
    makeHome({ default: hole, ada: small }),
    makeHome({ default: hidden, ada: small }),
    makeHome({ default: hole }),
  ];
  await starve(a, 'ada', 65 * MIB);
  await (await b.writer('ada')).pinWal();

  const alertmanager = await startAlertmanager();
  const hosts = { a: await a.serve(), b: await b.serve(), c: await c.serve() };
  const prometheus = await startPrometheus({ hosts, alertmanager });
  await expect
    .poll(() => prometheus.query('ALERTS{instance="c", alertname="HermesTrigramCoverageLow"}'))
    .toHaveLength(1);
  await hosts.c.stop();

  const expected = [
    'a/ada HermesWalCheckpointStalled',
    'a/default HermesTrigramCoverageLow',
    'b/ada HermesWalPinned',
    'b/default HermesSearchIndexIncomplete',
    'c/ HermesExporterDown',
  ];
  await expect.poll(() => names(alertmanager.pages())).toEqual(expected);
  await settle();
  expect(names(alertmanager.pages())).toEqual(expected);
  expect(await prometheus.ruleErrors()).toEqual([]);
});
