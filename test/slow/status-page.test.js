import { chromium } from 'playwright-core';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { configText, memoryText } from '../../src/demo/home.js';
import { makeHome } from '../support/fixtures.js';
import { findProgram, needPrograms } from '../support/needs.js';

beforeEach((context) => needPrograms(context, 'chromium'));

const HOSTILE = `"><img src=x onerror="document.title='taken'"></td><script>document.title='taken'</script>&amp;`;

async function openPage(url, options) {
  const browser = await chromium.launch({ executablePath: findProgram('chromium'), args: ['--disable-quic'] });
  onTestFinished(() => browser.close());
  // Without the page's own policy, so that escaping alone is on trial.
  const page = await browser.newPage({ bypassCSP: true, ...options });
  const requests = [];
  page.on('request', (request) => requests.push(request.url()));
  await page.goto(url);
  return { page, requests };
}

function troubledServer() {
  const home = makeHome({
    default: { store: { messages: 3000, trigramDocuments: 200 }, 'memories/USER.md': memoryText(1353) },
    ada: {
      'state.db': 'not a database'.repeat(100),
      'config.yaml': configText({ model: HOSTILE }),
      'cron/jobs.json': [{ id: HOSTILE, last_status: 'error' }],
    },
  });
  return home.serve(['--web.telemetry-path', '/fleet/metrics']);
}

test('it shows the table, bars, findings and collectors, and links to the metrics', async () => {
  const { url } = await troubledServer();
  const { page, requests } = await openPage(url);
  const row = page.locator('#fleet tbody tr').first();

  expect((await row.locator('th, td').allInnerTexts()).slice(2, 9)).toEqual([
    '0 B',
    '3,000',
    '0.0%',
    '13.3%',
    '13.3%',
    '0.0%',
    '98.4%',
  ]);
  expect(await row.locator('.bar > span').evaluateAll((bars) => bars.map((bar) => bar.style.width))).toEqual([
    '13%',
    '0%',
    '98%',
  ]);
  expect((await page.locator('li small').allInnerTexts()).slice(0, 2)).toEqual([
    'HermesStoreUnreadable',
    'HermesTrigramCoverageLow',
  ]);
  expect(await page.locator('#collectors tr', { hasText: /^\s*store/ }).innerText()).toMatch(
    /1 of 2 ok\s+\d+ s\s+ada: not_sqlite/,
  );
  expect(requests, 'no outside asset').toEqual([`${url}/`]);

  await page.getByRole('link', { name: 'Metrics' }).click();
  expect(await page.innerText('body')).toContain('hermes_fleet_messages{profile="default"} 3000');
});

test('hostile text from disk stays text', async () => {
  const { page } = await openPage((await troubledServer()).url);
  const model = page.locator('td.model').last();
  expect([await model.textContent(), await model.getAttribute('title')]).toEqual([HOSTILE, HOSTILE]);
  expect(await page.innerText('ol')).toContain(`job ${HOSTILE} failed`);
  expect([await page.title(), await page.locator('img, script').count()]).toEqual(['Hermes fleet', 0]);
});

test('it follows light and dark, and on a phone only the tables scroll sideways', async () => {
  const { page } = await openPage((await troubledServer()).url, {
    viewport: { width: 360, height: 740 },
    isMobile: true,
  });
  const backgrounds = [];
  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme });
    backgrounds.push(await page.evaluate('getComputedStyle(document.body).backgroundColor'));
  }
  expect(backgrounds).toEqual(['rgb(255, 255, 255)', 'rgb(17, 21, 26)']);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
});
