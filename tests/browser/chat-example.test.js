// Tests of `examples/chat`, with its scripted agent.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { request } from 'node:http';
import { test } from 'node:test';
import { start } from './support/host.js';
import { inCheckout, run } from './support/project.js';
import { assertAccessible, card, childPane, pageTest, waitForHidden, waitForText } from './support/shell.js';
import { scratchFolder } from './support/transcripts.js';

const EXAMPLE = inCheckout('examples/chat');
run(EXAMPLE, 'npm', 'run', '--silent', 'setup');

async function startRelay(t, ...command) {
  const { line, stop } = await start(process.execPath, [`${EXAMPLE}/relay/main.js`, ...command], scratchFolder());
  t.after(stop);
  return line;
}

const button = (page, name) => page.getByRole('button', { name, exact: true });
const rootRow = (page, status) => page.getByRole('treeitem', { name: new RegExp(`Main agent.*${status}`) });

async function sendPrompt(page, text) {
  await page.getByLabel('Prompt').fill(text);
  await button(page, 'Send').click();
}

/** Asserts that the page shows the same blocks after a reload. `ready` is something that it must show first. */
async function assertSameAfterReload(page, ready) {
  const blocks = async () => {
    await ready.waitFor();
    // The time that a launch has taken goes on counting.
    return (await page.locator('.block').allTextContents()).map((text) => text.replace(/\d+s/g, ''));
  };
  const before = await blocks();
  await page.reload();
  assert.deepEqual(await blocks(), before);
  return before;
}

pageTest('a user prompts, opens a child, answers, cancels and reloads', async ({ t, page }) => {
  await page.goto(await startRelay(t));
  await sendPrompt(page, 'Check my project');
  const launch = card(page, 'Check the tests');
  await waitForText(launch, 'Creating…');
  await launch.click();
  const child = childPane(page, 'Check the tests');
  await waitForText(child, 'count the results.');

  await assertSameAfterReload(page, button(child, 'Allow'));
  await assertAccessible(page);
  await button(child, 'Allow').click();
  // This reload happens while the agent is streaming.
  await waitForHidden(button(child, 'Allow'));
  await page.reload();
  await waitForText(child, 'All 12 tests pass.');
  await page.getByLabel('a release').check();
  await button(page.locator('.answer'), 'Send').click();
  await rootRow(page, 'Finished').waitFor();

  await sendPrompt(page, 'Once more');
  await page.getByRole('treeitem', { name: /Check the tests.*Needs input/ }).click();
  await button(page, 'Allow').waitFor();
  await button(page, 'Stop').click();
  await page.getByRole('treeitem', { name: /Check the tests.*Cancelled/ }).waitFor();
  await rootRow(page, 'Cancelled').waitFor();
  await button(child, 'Close').click();

  const blocks = await assertSameAfterReload(page, card(page, 'Cancelled'));
  const count = (text) => blocks.join().split(text).length - 1;
  const expected = [
    'Check my project',
    'The subagent reports: All 12 tests pass.',
    'Next step: a release.',
    'Once more',
  ];
  assert.deepEqual(expected.map(count), [1, 1, 1, 1]);
  assert.equal(await page.getByRole('treeitem').count(), 3);
});

pageTest('a page that loses its socket says so, and then catches up', async ({ t, page }) => {
  let socket;
  let isDown = false;
  await page.routeWebSocket(/acp/, (route) => (isDown ? route.close() : (socket = route).connectToServer()));
  await page.goto(await startRelay(t));
  await sendPrompt(page, 'Check my project');
  await waitForText(page.locator('.block'), 'I am a');
  isDown = true;
  await socket.close();
  await waitForText(page.locator('offshoot-tree'), 'Reconnecting…');
  isDown = false;
  await page.getByRole('treeitem', { name: /Check the tests.*Needs input/ }).click();
  await button(page, 'Reject').click();
  await waitForText(page.getByRole('main'), 'I was not allowed');
  const reply = 'I am a scripted agent, so I do the same for every prompt: a subagent checks the tests.';
  assert.equal(await page.getByText(reply, { exact: true }).count(), 1);
});

pageTest('a second tab takes the chat over', async ({ t, page }) => {
  const url = await startRelay(t);
  await page.goto(url);
  await sendPrompt(page, 'Check my project');
  await waitForText(page.locator('.block'), 'Check my project');
  const second = await page.context().newPage();
  await second.goto(url);
  await waitForText(page.getByRole('alert'), 'another tab');
  await button(second, 'Stop').click();
  await rootRow(second, 'Cancelled').waitFor();
});

/** Prints a banner, and is slow to start. It answers a prompt with the methods that it has been sent. */
const SLOW_AGENT = `
  console.log('Welcome!');
  const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
  const methods = [];
  require('readline').createInterface(process.stdin).on('line', (line) => {
    const { id, method } = JSON.parse(line);
    const content = { type: 'text', text: [...methods, 'a\\u2028b'].join() };
    const update = { sessionUpdate: 'agent_message_chunk', content };
    if (method === 'session/prompt') send({ method: 'session/update', params: { sessionId: 's', update } });
    else setTimeout(() => send({ id, result: { protocolVersion: 1, sessionId: 's' } }), 3000);
    methods.push(method);
  });`;

pageTest('reloads during the start do not start a second session', async ({ t, page }) => {
  const url = await startRelay(t, process.execPath, '-e', SLOW_AGENT);
  for (const method of ['initialize', 'session/new']) {
    const sent = page.waitForEvent('websocket').then((socket) => socket.waitForEvent('framesent'));
    await page.goto(url);
    assert.equal(JSON.parse((await sent).payload).method, method);
  }
  await page.reload();
  await sendPrompt(page, 'What did you get?');
  await waitForText(page.locator('[data-kind=assistant]'), /^initialize,session\/new,a\sb$/);
});

pageTest('an agent that cannot start is reported', async ({ t, page }) => {
  await page.goto(await startRelay(t, 'no-such-agent'));
  await waitForText(page.getByRole('alert'), /Cannot start the agent.*no-such-agent/);
});

test('the relay opens its socket only for its own page with the token', async (t) => {
  const url = new URL(await startRelay(t));
  const upgrade = {
    connection: 'Upgrade',
    upgrade: 'websocket',
    'sec-websocket-version': 13,
    'sec-websocket-key': Buffer.alloc(16).toString('base64'),
  };
  const status = async (query, headers) => {
    const sent = request(new URL(`/acp${query}`, url), { headers }).end();
    const [response] = await Promise.race([once(sent, 'response'), once(sent, 'upgrade')]);
    response.socket.destroy();
    return response.statusCode;
  };
  assert.equal(await status(url.search, { ...upgrade, origin: url.origin }), 101);
  assert.equal(await status('', upgrade), 401);
  assert.equal(await status(`?token=${'0'.repeat(32)}`, upgrade), 401);
  assert.equal(await status(`?token=${'é'.repeat(32)}`, upgrade), 401);
  assert.equal(await status(url.search, { ...upgrade, origin: 'http://localhost:5173' }), 403);
  assert.equal(await status(url.search, { ...upgrade, origin: 'null' }), 403);
  assert.equal(await status(url.search, { ...upgrade, host: 'rebound.example' }), 403);
  assert.equal(await status(url.search, { host: 'localhost.example' }), 403);
});
