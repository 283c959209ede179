// Browser tests of the connection to the host: reconnecting, a restarted host, an unknown session, and the example page
// on another origin.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { fileURLToPath } from 'node:url';
import { start } from './support/host.js';
import { assertAccessible, card, waitForHidden, pageTest, waitForText } from './support/shell.js';
import { newSession } from './support/transcripts.js';

/** The browser logs each failed request to the console, and these tests make requests fail on purpose. */
const failing = { expectedInConsole: /^Failed to load resource/ };

/** Starts a TCP proxy between the page and a host, so that a test can cut the connection or switch to another host. */
async function tcpProxy(t) {
  const sockets = new Set();
  let port;
  const server = createServer((client) => {
    if (!port) return client.destroy();
    const upstream = connect(port, '127.0.0.1');
    for (const socket of [client, upstream])
      sockets.add(socket.on('error', () => [client, upstream].map((end) => end.destroy())));
    client.pipe(upstream).pipe(client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const disconnect = () => {
    port = undefined;
    sockets.forEach((socket) => socket.destroy());
  };
  t.after(() => {
    disconnect();
    server.close();
  });
  const forwardTo = (host) => {
    port = host.port;
    return host.url.replace(`:${port}`, `:${server.address().port}`);
  };
  return { disconnect, forwardTo };
}

pageTest(
  'a lost connection is shown, and heals with nothing missed or doubled',
  async ({ t, home, page, serve }) => {
    const root = newSession(home, 'Survey the orchard').say('Before.');
    const host = await serve();
    const proxy = await tcpProxy(t);
    await page.goto(proxy.forwardTo(host));
    const replies = page.locator('[data-kind=assistant]');
    await waitForText(replies, 'Before.');
    proxy.disconnect();
    await waitForText(page.getByRole('alert'), 'Reconnecting…');
    await assertAccessible(page);
    root.say('Meanwhile.');
    proxy.forwardTo(host);
    await waitForHidden(page.getByRole('alert').getByText('Reconnecting…'));
    root.finish('After.');
    await waitForText(replies, 'After.');
    assert.deepEqual(await replies.allTextContents(), ['Before.', 'Meanwhile.', 'After.']);
  },
  failing,
);

pageTest(
  'a restarted host asks for its new link, and opening that heals the old tab',
  async ({ t, home, page, serve }) => {
    const root = newSession(home, 'Survey the orchard').say('Before.');
    const proxy = await tcpProxy(t);
    await page.goto(proxy.forwardTo(await serve()));
    await waitForText(page.locator('.prose'), 'Before.');
    proxy.disconnect();
    root.finish('After.');
    const url = proxy.forwardTo(await serve());
    await waitForText(page.getByRole('main'), 'Open the link that offshoot serve printed');
    await assertAccessible(page);
    await (await page.context().newPage()).goto(url);
    await page.bringToFront();
    await waitForText(page.locator('.prose'), 'After.');
  },
  failing,
);

pageTest(
  'a link to an unknown session says so',
  async ({ page, open }) => {
    await open('#/session/nothing%E0');
    await waitForText(page.getByRole('heading'), 'This session is not here');
  },
  failing,
);

pageTest('the example embeds the elements on another origin', async ({ t, home, page }) => {
  const root = newSession(home, 'Survey the orchard');
  const launch = root.launch('Count the pears');
  const script = fileURLToPath(new URL('../../examples/web/serve.js', import.meta.url));
  const example = await start(process.execPath, [script, process.env.OFFSHOOT, 'serve'], home);
  t.after(example.stop);
  await page.goto(example.line);
  await waitForText(card(page, 'Count the pears'), 'Creating…');
  root.child(launch).say('Twelve so far.');
  await page.getByRole('treeitem', { name: /Count the pears.*Running/ }).click();
  await waitForText(page.locator('offshoot-conversation .prose'), 'Twelve so far.');
  await assertAccessible(page);
});
