// Drives the Firefox that is installed on this machine. Playwright needs a build of its own, so this uses Puppeteer.

import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import puppeteer from 'puppeteer-core';
import { findFirefox } from './browser.js';

/** The timeout is long so that a busy machine does not fail a test. Only a failing test waits this long. */
const TIMEOUT_MS = 90_000;
const POLL_MS = 100;

export function launchFirefox() {
  return puppeteer.launch({
    browser: 'firefox',
    executablePath: findFirefox(),
    timeout: TIMEOUT_MS,
    defaultViewport: { width: 1360, height: 860 },
    extraPrefsFirefox: { 'ui.prefersReducedMotion': 1, 'intl.accept_languages': 'en-US' },
  });
}

/** Runs in the page. Returns the first visible element that fits, looking into shadow roots too. */
function findElement(selector, text) {
  const roots = [document];
  for (const root of roots) {
    for (const element of root.querySelectorAll('*')) {
      if (element.shadowRoot) roots.push(element.shadowRoot);
      if (element.matches(selector) && element.textContent.includes(text) && element.checkVisibility()) return element;
    }
  }
}

/** A window of Firefox. It waits by polling from here, because the page's security policy forbids Puppeteer's way. */
export class FirefoxWindow {
  /** Opens a URL in a new window or tab, and adds its console messages and uncaught errors to `problems`. */
  static async open(browser, url, problems, type = 'window') {
    const page = await browser.newPage({ type });
    page.on('console', (message) => problems.push(message.text()));
    page.on('pageerror', (error) => problems.push(error.stack ?? error.message));
    await page.goto(url, { timeout: TIMEOUT_MS });
    return new FirefoxWindow(page);
  }

  constructor(page) {
    this.page = page;
  }

  async waitUntil(what, attempt) {
    for (const deadline = Date.now() + TIMEOUT_MS; Date.now() < deadline; await sleep(POLL_MS)) {
      const result = await attempt(this.page);
      if (result) return result;
    }
    assert.fail(`waited in vain for ${what}`);
  }

  async #find(selector, text) {
    return (await this.page.evaluateHandle(findElement, selector, text)).asElement();
  }

  waitFor(selector, text = '') {
    return this.waitUntil(`${selector} with "${text}"`, () => this.#find(selector, text));
  }

  waitForNo(selector, text = '') {
    return this.waitUntil(`no ${selector} with "${text}"`, async () => !(await this.#find(selector, text)));
  }

  async click(selector, text) {
    await (await this.waitFor(selector, text)).click();
  }
}
