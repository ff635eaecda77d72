import axe from 'axe-core';
import { chromium } from 'playwright-core';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished } from 'vitest';
import { findProgram, needPrograms } from './needs.js';

/** Gives a file's tests one Chromium, and a function that opens a page in it. A page may raise no error. */
export function useBrowser() {
  let browser, folder;
  beforeAll(() => void (folder = fs.mkdtempSync(`${tmpdir()}/hermes-fleet-test-`)));
  beforeEach((context) => needPrograms(context, 'chromium'));
  afterAll(async () => {
    await browser?.close();
    fs.rmSync(folder, { recursive: true, force: true });
  });

  return async function open(url, { hasFakeClock, ...options } = {}) {
    browser ??= await chromium.launch({
      executablePath: findProgram('chromium'),
      args: ['--disable-quic'],
      env: { ...process.env, XDG_CONFIG_HOME: folder },
    });
    const page = await browser.newPage(options);
    const errors = [];
    page.on('pageerror', ({ message }) => errors.push(message));
    page.on('console', (message) => message.text().includes('Content Security Policy') && errors.push(message.text()));
    onTestFinished(async () => {
      await page.close();
      expect(errors).toEqual([]);
    });
    if (hasFakeClock) await page.clock.install();
    await page.goto(url);
    return page;
  };
}

/** What axe finds, as `rule: element`, with everything unfolded. */
export async function accessibilityFaults(page) {
  await page.locator('details').evaluateAll((all) => all.forEach((details) => (details.open = true)));
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'] })");
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}

export async function textOf(page, selector) {
  return (await page.locator(selector).allTextContents()).join(' ').replace(/\s+/g, ' ').trim();
}
