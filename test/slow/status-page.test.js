import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { hostname, tmpdir } from 'node:os';
import path from 'node:path';
import bcrypt from 'bcryptjs';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { configText, memoryText, writeFiles } from '../../src/demo/home.js';
import { accessibilityFaults, textOf, useBrowser } from '../support/browser.js';
import { makeHome, run, serve, tempFolder } from '../support/fixtures.js';
import { startServer } from '../support/processes.js';

const open = useBrowser();

const HOSTILE = `"><img src=x onerror="document.title='taken'"></td><script>document.title='taken'</script>&amp;`;
const LONG_NAME = 'long-name-'.padEnd(64, 'x');
const PHONE = { viewport: { width: 390, height: 800 }, isMobile: true };
const NOT_SQLITE = 'not a database'.repeat(100);
const HOLED = { messages: 3000, trigramDocuments: 200 };

const names = (page) => page.locator('#profiles tbody th').allInnerTexts();
const settled = (url, headers) =>
  vi.waitUntil(async () => (await (await fetch(url, { headers })).text()).includes('data-refresh-seconds="15"'), {
    timeout: 120_000,
    interval: 500,
  });

describe('a troubled fleet of 150 profiles in two roots', () => {
  let folder, home, flags, server;

  beforeAll(async () => {
    folder = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), 'hermes-fleet-test-')));
    const bots = Array.from({ length: 143 }, (_, number) => [`bot-${number}`, { 'config.yaml': configText() }]);
    home = makeHome(
      {
        default: { store: { messages: 120 } },
        holed: { store: HOLED },
        [LONG_NAME]: { store: { messages: 7000 } },
        full: { store: { messages: 130 }, 'memories/USER.md': memoryText(1353) },
        known: { store: { messages: 140 }, 'memories/USER.md': memoryText(1360) },
        odd: {
          'config.yaml': configText({ model: HOSTILE }),
          'cron/jobs.json': [{ id: `${HOSTILE}\u202e`, last_status: 'error' }],
        },
        [`${HOSTILE.slice(0, 20)}\u202e`]: { 'config.yaml': configText() },
        ...Object.fromEntries(bots),
      },
      `${folder}/my home`,
    );
    makeHome({ default: { 'state.db': NOT_SQLITE } }, `${folder}/work`);
    writeFiles(folder, {
      'policy.yml': 'accept: [{ alert: HermesMemoryNearlyFull, profile: known, reason: it is meant }]',
    });
    flags = [
      '--hermes.home',
      `main=${home.root}`,
      '--hermes.home',
      `${folder}/work`,
      '--config.file',
      `${folder}/policy.yml`,
    ];
    server = await startServer(flags);
    await settled(server.url);
  });

  afterAll(async () => {
    await server?.stop();
    fs.rmSync(folder, { recursive: true, force: true });
  });

  test('it leads with the verdict and the board, and says what it read and what it leaves out', async () => {
    const page = await open(server.url);
    expect(await textOf(page, '#verdict')).toMatch(
      /^Act now .*2 urgent findings.* in 150 profiles.* Read at \d{4}-\d\d-\d\d \d\d:\d\d:\d\d /,
    );
    for (const source of [hostname(), `main at ${home.root}`, `work at ${folder}/work`])
      expect(await textOf(page, '#verdict')).toContain(source);
    expect(await page.locator('main > section').evaluateAll((all) => all.map(({ id }) => id))).toEqual([
      'board',
      'profiles',
      'findings-page',
      'findings-warning',
      'unseen',
      'timeline',
      'left-out',
    ]);
    expect(await textOf(page, '#findings-page h2')).toMatch(/2 urgent findings .*wake whoever is on call/);
    expect(await textOf(page, '#findings-page details')).toMatch(
      /explains 1 more finding Search index incomplete in main\/holed/,
    );
    expect(await textOf(page, '#findings-warning')).not.toContain('main/known');
    expect(await textOf(page, '#accepted')).toMatch(/main\/known.*Accepted: it is meant/);
    expect(await textOf(page, '#unseen')).toMatch(/work\/default.*not_sqlite/);
    expect(await textOf(page, '#left-out')).toMatch(/--upstream\.check.*Ignored folders/);
    expect((await page.locator('#profiles tbody .status').allInnerTexts()).slice(0, 2)).toEqual([
      'Urgent Trigram coverage low',
      'Urgent Store unreadable',
    ]);
  });

  test("one click leads to the report's next step, and to the runbook with this profile's paths", async () => {
    const page = await open(server.url);
    await page.locator('#findings-page').getByRole('link', { name: 'Trigram coverage low' }).click();
    const { findings } = JSON.parse((await run(['report', '--json', ...flags])).stdout);
    const { commands } = findings.find(({ alert }) => alert === 'HermesTrigramCoverageLow');
    expect(await page.locator('#now ol code').allTextContents()).toEqual(commands.map((one) => one.run));
    expect(await textOf(page, '#runbook')).toContain(`HERMES_HOME=${folder}/my\\ home hermes -p holed gateway stop`);
  });

  test("the keyboard copies a finding's accept command, which works as it is", async () => {
    const address = `${server.url}/runbooks?alert=HermesMemoryNearlyFull&profile=full`;
    const page = await open(address, { permissions: ['clipboard-read'] });
    await page.getByRole('button', { name: 'Copy' }).first().focus();
    await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
    const copied = await page.evaluate('navigator.clipboard.readText()');
    expect([copied, await textOf(page, ':focus')]).toEqual([
      await page.locator('#now code').last().textContent(),
      'Copied',
    ]);
    // On a file of its own, since the other tests share the server's.
    const words = execFileSync('sh', ['-c', `printf '%s\\n' ${copied}`], { encoding: 'utf8' })
      .trim()
      .split('\n');
    expect(words.at(-1)).toBe(`${folder}/policy.yml`);
    const { stdout } = await run([...words.slice(1, -1), `${tempFolder()}/policy.yml`]);
    expect(stdout).toMatch(/^Accepted HermesMemoryNearlyFull for main\/full/);
  });

  test('Back keeps what was unfolded', async () => {
    const page = await open(server.url);
    await page.locator('#more-agents summary').click();
    await page.locator('#board').getByRole('link', { name: 'main/bot-140' }).click();
    await page.waitForURL(/profile=bot-140/);
    await page.goBack();
    await expect
      .poll(() => page.locator('details[open]').evaluateAll((all) => all.map(({ id }) => id)))
      .toEqual(['more-agents']);
  });

  test('each profile has a page, and two of one name stay apart', async () => {
    const page = await open(server.url);
    await page.locator('#profiles').getByRole('link', { name: 'main/default' }).click();
    expect(await textOf(page, '#figures-messages')).toContain('Messages 120');
    expect(await textOf(page, '#figures-spend')).toMatch(/Cost \$.*Tokens/);
    expect(await textOf(page, '#figures-disk')).toMatch(/Store [\d.]+ KiB/);
    expect(await textOf(page, '#verdict strong')).toMatch(/^Nothing /);
    await page.goBack();
    await page.locator('#profiles').getByRole('link', { name: 'work/default' }).click();
    expect(await textOf(page, '#findings-page')).toContain('Store unreadable');
  });

  test('with no JavaScript it sorts and searches, and its header sticks', async () => {
    const page = await open(server.url, { javaScriptEnabled: false });
    const sortBy = (name) => page.locator('#profiles thead').getByRole('link', { name }).click();
    await sortBy('Messages');
    expect((await names(page)).slice(0, 3)).toEqual([`main/${LONG_NAME}`, 'main/holed', 'main/known']);
    await sortBy('Messages');
    expect((await names(page)).slice(0, 2), 'unknown is not 0').toEqual(['main/default', 'main/full']);

    await page.locator('#profiles tbody tr').last().scrollIntoViewIfNeeded();
    const [box, header] = await Promise.all(
      ['.scroll', 'thead'].map((part) => page.locator(`#profiles ${part}`).boundingBox()),
    );
    expect(Math.abs(header.y - box.y)).toBeLessThan(2);

    await page.getByRole('searchbox').fill(' BOT-14 ');
    await page.getByRole('button', { name: 'Search' }).click();
    await page.waitForURL(/q=/);
    await sortBy('Profile');
    expect(await names(page)).toEqual(['main/bot-14', 'main/bot-140', 'main/bot-141', 'main/bot-142']);
    expect(await textOf(page, '#profiles h2')).toBe('4 of 150 profiles');
  });

  test("the search knows the findings' words, and Back returns to it and to the place in the table", async () => {
    const page = await open(server.url);
    await page.getByRole('searchbox').fill('substring misses');
    await expect.poll(() => names(page)).toEqual(['main/holed']);
    await page.getByRole('searchbox').fill('bot-1');
    await expect.poll(() => names(page)).toHaveLength(54);
    const link = page.locator('#profiles').getByRole('link', { name: 'main/bot-140' });
    await link.scrollIntoViewIfNeeded();
    const { y } = await link.boundingBox();
    await link.click();
    await page.waitForURL(/profile=bot-140/);
    await page.goBack();
    await expect.poll(async () => (await link.boundingBox()).y).toBeCloseTo(y, -1);
    expect([await page.getByRole('searchbox').inputValue(), (await names(page)).length]).toEqual(['bot-1', 54]);
  });

  test('on a phone the column that is sorted by stays in sight', async () => {
    const page = await open(server.url, PHONE);
    await page.locator('#profiles thead').getByRole('link', { name: 'Model' }).click();
    await page.waitForURL(/sort=model/);
    const [name, sorted] = await Promise.all(
      ['tbody th >> nth=0', '[aria-sort] a'].map((part) => page.locator(`#profiles ${part}`).boundingBox()),
    );
    expect([sorted.x >= name.x + name.width - 1, sorted.x + sorted.width <= 390]).toEqual([true, true]);
  });

  test('an accepted row says so, there is a skip link, and steps with no profile are of every profile', async () => {
    const page = await open(`${server.url}/?q=known`);
    expect(await textOf(page, '#profiles tbody .status')).toBe('Accepted Memory nearly full');
    await page.keyboard.press('Tab');
    expect(await textOf(page, ':focus')).toBe('Skip to the content');
    await page.goto(`${server.url}/runbooks?alert=HermesMemoryNearlyFull`);
    expect(await textOf(page, '#now')).toMatch(/main\/full.*main\/known/);
  });

  test('a refused login is not called an outage', async () => {
    const page = await open(server.url, { hasFakeClock: true });
    await page.route(server.url, (route) => route.fulfill({ status: 401 }));
    await page.clock.fastForward(15_000);
    await expect.poll(() => textOf(page, '#unanswered')).toMatch(/no longer takes your login/);
  });

  test('text from disk and from the address stays text', async () => {
    // Without the page's own policy, so that escaping alone is on trial.
    const page = await open(server.url, { bypassCSP: true });
    expect(await textOf(page, 'td.model')).toContain(HOSTILE);
    const typed = encodeURIComponent(HOSTILE);
    for (const address of [
      '/',
      '/profile?profile=odd',
      '/runbooks?alert=HermesCronJobFailed&profile=odd',
      `/?q=${typed}`,
      `/profile?profile=${typed}`,
    ]) {
      await page.goto(server.url + address);
      expect(await textOf(page, 'main'), address).toContain(address.endsWith(typed) ? HOSTILE : `${HOSTILE}\\u202e`);
      expect(await page.content(), address).not.toContain('\u202e');
      expect(await page.locator('img, main script').count(), address).toBe(0);
    }
  });

  test('on a phone only the tables scroll sideways, and a long name leaves room for figures', async () => {
    const page = await open(server.url, PHONE);
    expect((await page.locator('#profiles tbody th', { hasText: LONG_NAME }).boundingBox()).width).toBeLessThan(
      390 / 3,
    );
    for (const address of [
      '/',
      `/profile?profile=${LONG_NAME}`,
      '/runbooks',
      '/runbooks?alert=HermesStoreDamaged&profile=holed',
    ]) {
      await page.goto(server.url + address);
      expect(await page.evaluate('document.documentElement.scrollWidth'), address).toBe(390);
    }
  });

  test('the keyboard reaches the table, and scrolls it', async () => {
    const page = await open(server.url, { viewport: PHONE.viewport });
    await page.getByRole('button', { name: 'Search' }).focus();
    await page.keyboard.press('Tab');
    await page.keyboard.press('ArrowRight');
    await expect
      .poll(() => page.locator('#profiles .scroll:focus').evaluate((box) => box.scrollLeft))
      .toBeGreaterThan(0);
  });

  test.each([
    ['light', 'rgb(246, 247, 249)', ['/?q=ul', '/profile?profile=holed', '/runbooks']],
    [
      'dark',
      'rgb(15, 18, 22)',
      ['/?q=ul', '/profile?profile=odd', '/runbooks?alert=HermesTrigramCoverageLow&profile=holed'],
    ],
  ])('it passes the accessibility check in %s', async (colorScheme, background, addresses) => {
    const page = await open(`${server.url}/runbooks`, { colorScheme });
    expect(await page.evaluate('getComputedStyle(document.body).backgroundColor')).toBe(background);
    for (const address of addresses) {
      await page.goto(server.url + address);
      expect(await accessibilityFaults(page), address).toEqual([]);
    }
  });

  test("it works behind a proxy's prefix, and asks for nothing but its pages", async () => {
    const asked = [];
    const proxy = http.createServer((request, response) => {
      asked.push(request.url.split('?')[0]);
      http.get(server.url + request.url.replace(/^\/fleet/, ''), (answer) =>
        answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
      );
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => proxy.close().closeAllConnections());
    const page = await open(`http://127.0.0.1:${proxy.address().port}/fleet/`);
    for (const name of ['main/holed', 'Runbooks', 'Hermes fleet', 'Metrics'])
      await page.getByRole('link', { name }).first().click();
    await expect.poll(() => textOf(page, 'body')).toContain('hermes_fleet_messages{');
    // The metrics, being plain text, get the browser's own icon request.
    expect([...new Set(asked)].filter((one) => one !== '/favicon.ico')).toEqual([
      '/fleet/',
      '/fleet/profile',
      '/fleet/runbooks',
      '/fleet/metrics',
    ]);
  });
});

test('left open, it follows a fault, a pause and a lost home, keeps its place, and says when the exporter stops', async () => {
  const bots = Array.from({ length: 30 }, (_, number) => [`bot-${number}`, { 'config.yaml': configText() }]);
  const home = makeHome(
    { default: { store: { messages: 100 } }, 'bot-ada': { store: { messages: 200 } }, ...Object.fromEntries(bots) },
    `${tempFolder()}/hermes`,
  );
  const server = await home.serve();
  await settled(server.url);
  const page = await open(server.url, { hasFakeClock: true, viewport: { width: 900, height: 500 } });
  const comesToShow = (selector, pattern) =>
    expect
      .poll(
        async () => {
          // A scrape spares the test the 15 seconds for which pages reuse a sample.
          await server.scrape().catch(() => undefined);
          await page.clock.fastForward(15_000);
          return textOf(page, selector);
        },
        { interval: 500 },
      )
      .toMatch(pattern);
  expect(await textOf(page, '#verdict')).toMatch(/^Nothing /);

  await page.getByText('What the columns mean').click();
  await page.getByRole('searchbox').pressSequentially('bot');
  await expect.poll(() => textOf(page, '#profiles h2')).toBe('31 of 32 profiles');
  const table = page.locator('#profiles .scroll');
  await table.evaluate((box) => (box.scrollIntoView(), box.scrollTo(0, 150)));
  const link = page.locator('#profiles').getByRole('link', { name: 'bot-9', exact: true });
  await link.focus();
  const { y } = await link.boundingBox();

  fs.rmSync(home.store('bot-ada'));
  home.add('bot-ada', { store: HOLED });
  await comesToShow('#findings-page', /Trigram coverage low in bot-ada/);
  expect([(await names(page))[0], await textOf(page, ':focus')]).toEqual(['bot-ada', 'bot-9']);
  expect(Math.abs((await link.boundingBox()).y - y), 'it has moved by a row at most').toBeLessThan(40);
  expect([await page.getByRole('searchbox').inputValue(), await page.locator('#legend[open]').count()]).toEqual([
    'bot',
    1,
  ]);

  writeFiles(home.root, { '.exporter-pause': '' });
  await comesToShow('#findings-page', /bot-ada New Old .*old: last seen/);
  expect(await textOf(page, '#unseen')).toContain(`run rm ${home.root}/.exporter-pause.`);
  expect(await textOf(page, '#profiles .old')).toContain('3,000*');

  fs.renameSync(home.root, `${home.root}.moved`);
  await comesToShow('#findings-page', /home is gone.*df -h/);
  expect(await textOf(page, '#profiles .status')).not.toMatch(/OK|No store yet/);

  await expect.poll(() => page.title()).toMatch(/^Act now/);
  await server.stop();
  await comesToShow('#unanswered', /not answering. This is what it read at \d{4}-/);
  expect(await page.title()).toMatch(/^No answer/);
  fs.renameSync(`${home.root}.moved`, home.root);
  await home.serve(['--web.listen-address', new URL(server.url).host]);
  await comesToShow('#verdict', /^Cannot tell/);
  await expect.poll(() => textOf(page, '#unanswered')).toBe('');
});

test('the demo shows a month at once, with a gap, a threshold and a timeline, to everyone', async () => {
  const server = await serve(['--demo']);
  await settled(server.url);
  for (const options of [{ colorScheme: 'light' }, { ...PHONE, hasTouch: true, colorScheme: 'dark' }]) {
    const page = await open(server.url, options);
    expect(await page.locator('#profiles tbody svg[role=img]').count()).toBe(15);
    expect(await textOf(page, '#timeline')).toMatch(/raised/);
    const silent = page.locator('#board .silent');
    expect([await silent.count(), (await silent.last().boundingBox()).y < 600]).toEqual([3, true]);
    for (const cell of ['#timeline tbody th', '#spenders tbody td', '#profiles tbody th']) {
      const { x, width } = await page.locator(cell).first().boundingBox();
      expect(x + width, cell).toBeLessThan(page.viewportSize().width);
    }
    expect(await textOf(page, '#facts')).toMatch(/default reaches 16.0 MiB on/);
    expect(await accessibilityFaults(page)).toEqual([]);
    await page.locator('#spenders').getByRole('link', { name: 'fir' }).first().click();
    await page.waitForURL(/profile=fir/);
    const memory = page.getByRole('img', { name: /^MEMORY\.md used\. First, .*: [67]\d.* Last, .*: 98\.0%/ });
    expect((await memory.locator('.trace').getAttribute('d')).match(/M/g)).toHaveLength(2);
    expect([await memory.locator('.threshold').count(), await page.locator('#charts figure').count()]).toEqual([1, 7]);
    await memory.locator('.reading rect').last()[options.hasTouch ? 'tap' : 'hover']();
    expect(await textOf(page, '.reading text:visible')).toMatch(/^\d{4}-.*: 98\.0%$/);

    const spend = await page
      .getByRole('img', { name: /^Spent each day/ })
      .locator('.reading text')
      .allTextContents();
    const dollars = (text) => Number(/\$([\d.]+)/.exec(text)[1]);
    const week = spend.slice(-7).reduce((sum, text) => sum + dollars(text), 0);
    const card = await page.locator('#figures-spent dd').nth(1).textContent();
    expect([spend.length, Math.abs(week - dollars(card)) < 1]).toEqual([30, true]);
    expect(await accessibilityFaults(page)).toEqual([]);
  }
});

test('with the metrics at /, the page moves to where the log says, behind the same password', async () => {
  const folder = tempFolder();
  writeFiles(folder, { 'web.yml': { basic_auth_users: { ada: bcrypt.hashSync('secret', 4) } } });
  const server = await serve([
    '--hermes.home',
    tempFolder(),
    '--web.telemetry-path',
    '/',
    '--web.config.file',
    `${folder}/web.yml`,
  ]);
  const [, address] = await server.printed(/ page=(\S+)\s/);
  expect(address).toBe(`${server.url}/status`);
  for (const page of ['/status', '/profile', '/runbooks']) expect((await fetch(server.url + page)).status).toBe(401);

  const headers = { Authorization: `Basic ${btoa('ada:secret')}` };
  expect((await fetch(address, { headers })).headers.get('Content-Security-Policy')).toMatch(
    /^default-src 'none'(?!.*unsafe)/,
  );
  await settled(address, headers);
  const page = await open(address, { httpCredentials: { username: 'ada', password: 'secret' } });
  expect(await textOf(page, '#findings-warning'), 'the home is empty').toMatch(
    /No profile has a state.db.* Point --hermes.home/,
  );
  expect(await textOf(page, '#profiles .status')).toBe('No store yet');
  await page.getByRole('link', { name: 'Metrics' }).click();
  await expect.poll(() => textOf(page, 'body')).toContain('hermes_fleet_');
});
