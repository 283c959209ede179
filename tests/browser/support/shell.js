// Helpers for browser tests of the web shell: the test setup, common locators, waits and the accessibility check.

import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import axe from 'axe-core';
import { launchBrowser } from './browser.js';
import { startHost } from './host.js';
import { scratchFolder } from './transcripts.js';

/** The timeout is long so that a busy machine does not fail a test. Only a failing test waits this long. */
const TIMEOUT_MS = 90_000;

/** Reduced motion stops the spinning icons. Without a GPU, they use more CPU time than the rest of a test. */
const CONTEXT = { viewport: { width: 1360, height: 860 }, locale: 'en-US', reducedMotion: 'reduce' };

const browser = await launchBrowser();
after(() => browser.close());

/**
 * Defines a test that gets a browser page and a temporary home directory. The test fails on any unexpected console
 * message, any uncaught error, and any request to an address other than 127.0.0.1 that it has not allowed.
 */
export function pageTest(name, body, { expectedInConsole, ...options } = {}) {
  test(name, async (t) => {
    const context = await browser.newContext({ ...CONTEXT, ...options });
    t.after(() => context.close());
    context.setDefaultTimeout(TIMEOUT_MS);
    const unexpected = [];
    context.on('console', (message) => {
      if (!expectedInConsole?.test(message.text())) unexpected.push(`${message.text()} ${message.location().url}`);
    });
    context.on('weberror', (error) => unexpected.push(error.error().stack));
    const allowedUrls = new Set();
    context.on('request', (request) => {
      const url = request.url();
      if (new URL(url).hostname !== '127.0.0.1' && !allowedUrls.has(url)) unexpected.push(url);
    });
    const home = scratchFolder();
    const page = await context.newPage();
    const serve = async (port) => {
      const host = await startHost(process.env.OFFSHOOT, home, port);
      t.after(host.stop);
      return host;
    };
    const open = async (fragment) => {
      const host = await serve();
      await page.goto(host.url + (fragment ?? (await newestSession(host))));
      return host;
    };
    try {
      await body({ t, home, page, serve, open, allowUrl: (url) => allowedUrls.add(url) });
    } finally {
      assert.deepEqual(unexpected, []);
    }
  });
}

/** Returns the fragment of the host's newest session, which a test opens unless it names another page. */
async function newestSession(host) {
  const url = new URL(host.url);
  url.pathname = '/api/sessions';
  url.searchParams.set('limit', '1');
  const [newest] = (await (await fetch(url)).json()).sessions;
  return newest ? `#/session/${encodeURIComponent(newest.target ?? newest.id)}` : '';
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

/** Waits three frames, which is enough for the page to render the result of a click or a key press. */
export async function waitForRender(page) {
  for (let frame = 0; frame < 3; frame++) await page.evaluate(() => new Promise(requestAnimationFrame));
}

/** Asserts that axe finds no serious or critical accessibility violation, in the dark theme and in the light theme. */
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
