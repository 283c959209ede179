// Browser tests of the access token after a restart of the host: old links, several tabs, and blocked storage.

import assert from 'node:assert/strict';
import { failing, tcpProxy } from './support/proxy.js';
import { pageTest, waitForText } from './support/shell.js';
import { newSession } from './support/transcripts.js';

const tokenOf = (url) => new URL(url).searchParams.get('token');
const storedToken = (page) => page.evaluate(() => localStorage.getItem('offshoot.token'));
const waitForLive = (page) => waitForText(page.locator('.connection:visible'), /^Live$/);
const waitForLock = (page) => waitForText(page.getByRole('main'), 'Open the link that offshoot serve printed');

/** Defines a test that gets the links of two hosts on one origin. The first host answers until `restart` is called. */
function restartTest(name, body) {
  pageTest(
    name,
    async ({ t, home, page, serve }) => {
      const root = newSession(home, 'Survey the orchard');
      const proxy = await tcpProxy(t);
      const [oldHost, newHost] = [await serve(), await serve()];
      const newLink = proxy.forwardTo(newHost);
      const oldLink = proxy.forwardTo(oldHost);
      const restart = () => {
        proxy.disconnect();
        proxy.forwardTo(newHost);
      };
      const openTab = async (url) => {
        const tab = await page.context().newPage();
        await tab.goto(url);
        return tab;
      };
      await body({ page, root, oldLink, newLink, restart, openTab });
    },
    failing,
  );
}

restartTest('an old link works with the stored token, and does not replace it', async (world) => {
  const { page, oldLink, newLink, restart, openTab } = world;
  restart();
  await page.goto(newLink);
  await waitForLive(page);
  await page.evaluate(() => {
    window.written = [];
    addEventListener('storage', ({ newValue }) => window.written.push(newValue));
  });
  const late = await openTab(oldLink);
  await waitForLive(late);
  assert.ok(!late.url().includes('token'));
  assert.equal(await storedToken(late), tokenOf(newLink));
  assert.deepEqual(await page.evaluate(() => window.written), []);
  await page.reload();
  await waitForLive(page);
});

restartTest('an old link alone is locked and stores nothing, until another tab gets the new one', async (world) => {
  const { page, oldLink, newLink, restart, openTab } = world;
  restart();
  await page.goto(oldLink);
  await waitForLock(page);
  assert.equal(await storedToken(page), null);
  await openTab(newLink);
  await waitForLive(page);
});

restartTest('old and new links that open at once all end with the new token', async (world) => {
  const { oldLink, newLink, restart, openTab } = world;
  restart();
  const tabs = await Promise.all([oldLink, newLink, oldLink].map(openTab));
  for (const tab of tabs) await waitForLive(tab);
  assert.equal(await storedToken(tabs[0]), tokenOf(newLink));
});

restartTest('a slow tab that stores the old token late is corrected', async (world) => {
  const { page, oldLink, newLink, restart, openTab } = world;
  restart();
  await page.goto(newLink);
  await waitForLive(page);
  const slow = await openTab(new URL('/icon.svg', oldLink).href);
  await slow.evaluate((token) => {
    localStorage.setItem('offshoot.token', token);
    return new Promise((corrected) => addEventListener('storage', () => corrected()));
  }, tokenOf(oldLink));
  assert.equal(await storedToken(slow), tokenOf(newLink));
});

restartTest('a link that opens while the host does not answer is kept, but not stored', async ({ page, oldLink }) => {
  let isDown = true;
  await page.route(/\/api\//, (route) => (isDown ? route.abort() : route.continue()));
  await page.routeWebSocket(/events/, (socket) => (isDown ? socket.close() : socket.connectToServer()));
  await page.goto(oldLink);
  await waitForText(page.getByRole('alert'), 'Reconnecting…');
  assert.equal(await storedToken(page), null);
  await page.reload();
  await waitForText(page.getByRole('alert'), 'Reconnecting…');
  isDown = false;
  await waitForLive(page);
  assert.equal(await storedToken(page), tokenOf(oldLink));
});

restartTest('with storage blocked, a tab survives a reload and learns the new token from another', async (world) => {
  const { page, root, oldLink, newLink, restart, openTab } = world;
  await page.context().addInitScript(() => {
    const get = () => {
      throw new DOMException('Access is denied', 'SecurityError');
    };
    Object.defineProperties(window, { localStorage: { get }, sessionStorage: { get } });
  });
  await page.goto(`${oldLink}#/session/${root.id}`);
  await waitForLive(page);
  await page.getByRole('link', { name: 'Timeline', exact: true }).click();
  await waitForText(page.locator('.tabs [aria-current]'), 'Timeline');
  await page.reload();
  await waitForLive(page);
  // A search and a link to a block keep their own notes in the history, beside the token.
  for (const [fragment, shown] of [
    ['#/search?q=orchard', '.hit'],
    [`#/session/${root.id}?block=0`, '[data-revealed]'],
  ]) {
    await page.evaluate((hash) => (location.hash = hash), fragment);
    await page.locator(shown).waitFor();
    await page.reload();
    await waitForLive(page);
  }
  restart();
  await waitForLock(page);
  await openTab(newLink);
  await waitForLive(page);
});
