// Browser tests of the connection to the host: reconnecting, a restarted host, an unknown session, and the example page
// on another origin.

import assert from 'node:assert/strict';
import { fileURLToPath } from 'node:url';
import { start } from './support/host.js';
import { failing, tcpProxy } from './support/proxy.js';
import { assertAccessible, card, waitForHidden, pageTest, waitForText } from './support/shell.js';
import { newSession } from './support/transcripts.js';

pageTest(
  'a lost connection is shown, and heals with nothing missed or doubled',
  async ({ t, home, page, serve }) => {
    const root = newSession(home, 'Survey the orchard').say('Before.');
    const host = await serve();
    const proxy = await tcpProxy(t);
    await page.goto(`${proxy.forwardTo(host)}#/session/${root.id}`);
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
    await page.goto(`${proxy.forwardTo(await serve())}#/session/${root.id}`);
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
