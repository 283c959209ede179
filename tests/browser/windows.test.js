// Browser tests of many windows on one host, of hidden tabs, and of when the page may say "Live".

import assert from 'node:assert/strict';
import { failing, tcpProxy } from './support/proxy.js';
import { assertAccessible, childPane, pageTest, waitForHidden, waitForText } from './support/shell.js';
import { newSession } from './support/transcripts.js';

const label = (page) => page.locator('.connection');
const waitForLabel = (page, text) => waitForText(label(page), new RegExp(`^${text}$`));

/** Headless Chromium hides no tab, so this does what the browser would: it says so, and stops animation frames. */
function setHidden(page, hidden) {
  return page.evaluate((value) => {
    window.realFrame ??= window.requestAnimationFrame;
    window.heldFrames ??= [];
    window.requestAnimationFrame = value ? (callback) => window.heldFrames.push(callback) : window.realFrame;
    Object.defineProperty(document, 'hidden', { value, configurable: true });
    document.dispatchEvent(new Event('visibilitychange'));
    if (!value) for (const callback of window.heldFrames.splice(0)) requestAnimationFrame(callback);
  }, hidden);
}

pageTest('a dozen windows with child panes all stay live', async ({ home, page, serve }) => {
  const sessions = Array.from({ length: 12 }, (_, number) => {
    const root = newSession(home, `Survey orchard ${number}`);
    return { root, child: root.child(root.launch(`Count row ${number}`)).say('Counting.') };
  });
  const host = await serve();
  const windows = [];
  const urls = [];
  for (const { root, child } of sessions) {
    const window = await page.context().newPage();
    window.on('websocket', (socket) => urls.push(socket.url()));
    await window.goto(`${host.url}#/session/${root.id}?agent=${child.id}`);
    await waitForText(childPane(window).locator('.prose'), 'Counting.');
    windows.push(window);
  }
  for (const [number, { root, child }] of sessions.entries()) {
    child.say(`Row ${number} has pears.`);
    root.say(`Orchard ${number} is fine.`);
  }
  newSession(home, 'Prune the hedge');
  for (const [number, window] of windows.entries()) {
    await waitForText(childPane(window).locator('.prose'), `Row ${number} has pears.`);
    await waitForText(window.locator('.primary .prose'), `Orchard ${number} is fine.`);
    await waitForText(window.locator('.sidebar a'), 'Prune the hedge');
    await waitForLabel(window, 'Live');
  }
  const token = new URL(host.url).searchParams.get('token');
  assert.ok(urls.length >= 24 && urls.every((url) => !url.includes(token)));
});

pageTest(
  'a host that is suspended or killed is not called live',
  async ({ home, page, open }) => {
    const root = newSession(home, 'Survey the orchard').say('Before.');
    const host = await open(`#/session/${root.id}`);
    await waitForLabel(page, 'Live');
    host.signal('SIGSTOP');
    try {
      await waitForLabel(page, 'Offline');
      root.say('Meanwhile.');
    } finally {
      host.signal('SIGCONT');
    }
    await waitForLabel(page, 'Live');
    await waitForText(page.locator('.prose'), 'Meanwhile.');
    assert.deepEqual(await page.locator('[data-kind=assistant]').allTextContents(), ['Before.', 'Meanwhile.']);
    host.signal('SIGKILL');
    await waitForLabel(page, 'Offline');
  },
  failing,
);

pageTest(
  'a lost connection resumes after its last event',
  async ({ t, home, page, serve }) => {
    const root = newSession(home, 'Survey the orchard').say('Before.');
    const host = await serve();
    const proxy = await tcpProxy(t);
    await page.goto(`${proxy.forwardTo(host)}#/session/${root.id}`);
    await waitForText(page.locator('.prose'), 'Before.');
    await waitForLabel(page, 'Live');
    const messages = [];
    page.on('websocket', (socket) => socket.on('framereceived', ({ payload }) => messages.push(payload)));
    proxy.disconnect();
    root.say('Meanwhile.');
    proxy.forwardTo(host);
    await waitForText(page.locator('.prose'), 'Meanwhile.');
    assert.ok(messages.some((message) => message.includes('Meanwhile.')));
    assert.ok(!messages.some((message) => message.includes('"type":"snapshot"')));
  },
  failing,
);

pageTest('a connection that died while the computer slept is replaced', async ({ home, page, open }) => {
  const root = newSession(home, 'Survey the orchard').say('Before.');
  const sockets = [];
  await page.routeWebSocket(/events/, (socket) => sockets.push(socket.connectToServer()));
  await page.clock.install();
  await open(`#/session/${root.id}`);
  await waitForText(page.locator('.prose'), 'Before.');
  await waitForLabel(page, 'Live');
  // The sockets stay open and deliver nothing. The clock jumps, and each timer that is due runs once.
  for (const socket of sockets) socket.onMessage(() => {});
  await page.clock.pauseAt(Date.now() + 3_600_000);
  root.say('Meanwhile.');
  await page.clock.runFor(1100);
  assert.notEqual(await label(page).textContent(), 'Live');
  await page.clock.resume();
  await waitForText(page.locator('.prose'), 'Meanwhile.');
  await waitForLabel(page, 'Live');
});

pageTest('the page is not live until the session is connected', async ({ home, page, open }) => {
  const root = newSession(home, 'Survey the orchard');
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.routeWebSocket(/sessions/, async (socket) => {
    await released;
    socket.connectToServer();
  });
  await open(`#/session/${root.id}`);
  await waitForText(page.locator('.sidebar a'), 'Survey the orchard');
  assert.equal(await label(page).textContent(), 'Connecting…');
  release();
  await waitForLabel(page, 'Live');
});

for (const [what, route] of [
  ['list', /api\/sessions\?/],
  ['conversation', /\/blocks\?/],
]) {
  pageTest(
    `a failed fetch of the ${what} is shown and repeated`,
    async ({ home, page, open }) => {
      const root = newSession(home, 'Survey the orchard').finish('Done.');
      await page.route(route, (request) => request.abort());
      await open(`#/session/${root.id}`);
      await waitForText(page.getByRole('alert'), 'may be out of date');
      assert.equal(await label(page).textContent(), 'Reconnecting…');
      await assertAccessible(page);
      await page.unroute(route);
      await waitForText(page.locator('.sidebar a'), 'Survey the orchard');
      await waitForText(page.locator('.prose'), 'Done.');
      await waitForLabel(page, 'Live');
    },
    failing,
  );
}

pageTest('a window that the host has no room for says so, and connects later', async ({ home, page, open }) => {
  const root = newSession(home, 'Survey the orchard').finish('Done.');
  let isFull = true;
  await page.routeWebSocket(/events/, (socket) => {
    if (isFull) socket.send(JSON.stringify({ status: 429, body: { error: 'tooManyStreams', message: 'full' } }));
    else socket.connectToServer();
  });
  await open(`#/session/${root.id}`);
  await waitForText(page.getByRole('alert'), 'too many windows');
  assert.equal(await label(page).textContent(), 'Offline');
  assert.equal(await page.getByText('cannot be read').count(), 0);
  isFull = false;
  await waitForText(page.locator('.prose'), 'Done.');
  await waitForHidden(page.getByText('too many windows'));
});

pageTest(
  'a hidden tab hears of a question without polling, and catches up when shown',
  async ({ home, page, open }) => {
    const shown = newSession(home, 'Survey the orchard').say('Before.');
    const other = newSession(home, 'Prune the hedge', '/work/garden');
    // Without intervals, only the stream can bring the news.
    await page.addInitScript(() => (window.setInterval = () => 0));
    await open(`#/session/${shown.id}`);
    await waitForLabel(page, 'Live');
    await setHidden(page, true);
    shown.say('Meanwhile.');
    other.call('AskUserQuestion', { questions: [{ question: 'How low?', options: [{ label: 'Knee' }] }] });
    await page.locator('title').evaluate(async (title) => {
      while (!document.title.startsWith('(1)'))
        await new Promise((changed) => new MutationObserver(changed).observe(title, { childList: true }));
    });
    await setHidden(page, false);
    await waitForText(page.locator('.prose'), 'Meanwhile.');
    await waitForLabel(page, 'Live');
  },
);

pageTest(
  'a page that cannot open WebSockets gets server-sent events',
  async ({ home, page, serve }) => {
    const root = newSession(home, 'Survey the orchard').say('Before.');
    const host = await serve();
    await page.route(/\/\?token/, async (route) => {
      const response = await route.fetch();
      const policy = `connect-src ${new URL(host.url).origin}`;
      await route.fulfill({ response, headers: { ...response.headers(), 'content-security-policy': policy } });
    });
    const streamed = page.waitForResponse(/sessions\/.*\/events/);
    await page.goto(`${host.url}#/session/${root.id}`);
    assert.equal((await streamed).headers()['content-type'], 'text/event-stream');
    await waitForText(page.locator('.prose'), 'Before.');
    root.say('After.');
    await waitForText(page.locator('.prose'), 'After.');
    await waitForLabel(page, 'Live');
  },
  { expectedInConsole: /Content Security Policy/ },
);
