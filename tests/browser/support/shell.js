import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import axe from 'axe-core';
import { launchBrowser } from './browser.js';
import { startHost } from './host.js';
import { scratchFolder } from './transcripts.js';

/** Long, so that a loaded machine does not fail a test. Nothing waits this out unless it fails. */
const TIMEOUT_MS = 90_000;

/** Without a GPU, a turning icon costs more than all the rest of a test. */
const CONTEXT = { viewport: { width: 1360, height: 860 }, locale: 'en-US', reducedMotion: 'reduce' };

const browser = await launchBrowser();
after(() => browser.close());

/** A test with a page and a scratch home. It fails on anything in the console, and on a request that leaves loopback. */
export function pageTest(name, body, { expectedInConsole, ...options } = {}) {
  test(name, async (t) => {
    const context = await browser.newContext({ ...CONTEXT, ...options });
    t.after(() => context.close());
    context.setDefaultTimeout(TIMEOUT_MS);
    const unexpected = [];
    context.on(
      'console',
      (message) =>
        expectedInConsole?.test(message.text()) || unexpected.push(`${message.text()} ${message.location().url}`),
    );
    context.on('weberror', (error) => unexpected.push(error.error().stack));
    context.on(
      'request',
      (request) => new URL(request.url()).hostname === '127.0.0.1' || unexpected.push(request.url()),
    );
    const [home, page] = [scratchFolder(), await context.newPage()];
    const serve = async (port) => {
      const host = await startHost(process.env.OFFSHOOT, home, port);
      t.after(host.stop);
      return host;
    };
    const open = async (fragment = '') => {
      const host = await serve();
      await page.goto(host.url + fragment);
      return host;
    };
    try {
      await body({ t, home, page, serve, open });
    } finally {
      assert.deepEqual(unexpected, []);
    }
  });
}

export function waitForText(locator, hasText) {
  return locator.filter({ hasText }).first().waitFor();
}

export function waitForHidden(locator) {
  return locator.waitFor({ state: 'hidden' });
}

export function waitForFocus(locator) {
  return locator.and(locator.page().locator(':focus')).waitFor();
}

export function card(page, title) {
  return page.locator('.launch .opener', { hasText: title });
}

export function childPane(page, title = '') {
  return page.getByRole('region', { name: new RegExp(`^(Subagent|Teammate) · ${title}`) });
}

export function tab(page, name) {
  return page.getByRole('link', { name, exact: true }).click();
}

/** Whatever a click or a key set off has been drawn after this. */
export async function waitForRender(page) {
  for (let frame = 0; frame < 3; frame++) await page.evaluate(() => new Promise(requestAnimationFrame));
}

/** No serious finding, in either theme. */
export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme });
    await waitForRender(page);
    const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ['violations'], preload: false }));
    const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
    assert.deepEqual(
      serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`)),
      [],
    );
  }
}
