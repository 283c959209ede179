// Tests of the elements in an app's own page: answering requests, a lost source, and a store without a catalog.

import assert from 'node:assert/strict';
import { messagesOf } from './support/messages.js';
import { newProject, pageWith, serveFiles } from './support/project.js';
import { assertAccessible, pageTest, waitForHidden, waitForRender, waitForText } from './support/shell.js';

const chat = messagesOf('chat');
const project = newProject({
  'index.html': pageWith(`
    <style>:root { color-scheme: light dark }</style>
    <offshoot-tree></offshoot-tree><offshoot-conversation answerable style="height: 700px"></offshoot-conversation>
    <script type="module">
      import { openAcp } from './node_modules/offshoot-client/src/acp.js';
      import { SessionStore } from './node_modules/offshoot-client/src/index.js';
      import './node_modules/offshoot-client/src/elements.js';
      const show = (store) => document.querySelectorAll('offshoot-tree, offshoot-conversation').forEach((element) => (element.store = store));
      const answers = [];
      document.addEventListener('offshoot-answer', ({ detail }) => answers.push(detail));
      Object.assign(window, { answers, show, SessionStore, acp: await openAcp() });
      show(acp.store('chat'));
    </script>`),
});

/** Opens the page, in which the user has sent a prompt. */
async function openChat(t, page) {
  await page.goto(await serveFiles(t, project));
  await page.waitForFunction(() => window.acp);
  const push = (from, messages) =>
    page.evaluate(([from, all]) => all.forEach((message) => window.acp.push(from, message)), [from, messages]);
  await push('client', [chat.prompt('Go')]);
  return {
    receive: (...messages) => push('agent', messages),
    send: (...messages) => push('client', messages),
    answers: () => page.evaluate(() => window.answers),
    button: (name) => page.getByRole('button', { name, exact: true }),
  };
}

pageTest('a request for permission has buttons only while the app can answer it', async ({ t, page }) => {
  const { receive, send, answers, button } = await openChat(t, page);
  const setAnswerable = (value) =>
    page.locator('offshoot-conversation').evaluate((element, value) => (element.answerable = value), value);
  await receive(chat.permission(0, { toolCallId: 'rm', title: 'rm <b>pears</b>' }));
  await button('Reject').waitFor();
  await setAnswerable(false);
  await waitForHidden(button('Reject'));
  await setAnswerable(true);
  await button('Reject').dblclick();
  const result = { outcome: { outcome: 'selected', optionId: 'no' } };
  assert.deepEqual(await answers(), [{ kind: 'permission', sessionId: 'chat', agentId: 'chat', requestId: 0, result }]);
  await send({ jsonrpc: '2.0', id: 0, result });
  await waitForHidden(button('Reject'));
  await waitForText(page.locator('[data-kind=permission]'), 'rm <b>pears</b>');
});

pageTest('a question is a form that keeps what was entered, and sends typed values', async ({ t, page }) => {
  const { receive, answers, button } = await openChat(t, page);
  const properties = {
    name: { type: 'string', title: 'Name' },
    note: { type: 'string', title: 'Note' },
    count: { type: 'integer', title: 'Count', default: 3 },
    ripe: { type: 'boolean', title: 'Ripe' },
    colour: { type: 'string', title: 'Colour', oneOf: [{ const: 'r', title: 'Red' }] },
    uses: { type: 'array', title: 'Uses', items: { type: 'string', enum: ['jam', 'pie', 'cider'] } },
  };
  const requestedSchema = { type: 'object', properties, required: ['name'] };
  await receive(chat.request('q', 'elicitation/create', { mode: 'form', message: 'Which fruit?', requestedSchema }));
  await button('Send').click();
  assert.deepEqual(await answers(), []);
  await page.getByLabel('Name').pressSequentially('Pe');
  await receive(chat.text('Still thinking.'));
  await waitForText(page.locator('.block'), 'Still thinking.');
  await page.keyboard.type('ar');
  for (const label of ['Ripe', 'Red', 'cider', 'jam']) await page.getByLabel(label, { exact: true }).check();
  await assertAccessible(page);
  await button('Send').click();
  const content = { name: 'Pear', count: 3, ripe: true, colour: 'r', uses: ['jam', 'cider'] };
  const [{ kind, requestId, result }] = await answers();
  assert.deepEqual([kind, requestId, result], ['question', 'q', { action: 'accept', content }]);
});

pageTest('a question inside a request for permission is answered with it', async ({ t, page }) => {
  const { receive, answers, button } = await openChat(t, page);
  const qwenQuestions = [{ question: 'Which tree?', header: 'Tree', options: [{ label: 'Oak' }, { label: 'Elm' }] }];
  await receive(chat.call('ask', { rawInput: { questions: qwenQuestions }, _meta: { toolName: 'ask_user_question' } }));
  await waitForText(page.locator('.questions'), 'Elm');
  await receive(chat.permission(1, { toolCallId: 'ask', title: 'Ask', _meta: { qwenQuestions } }));
  await page.getByLabel('Elm').check();
  assert.equal(await page.getByText('Elm').count(), 1);
  await button('Allow').click();
  const [{ result }] = await answers();
  assert.deepEqual(result, { outcome: { outcome: 'selected', optionId: 'yes' }, answers: { 0: 'Elm' } });
});

pageTest('both elements show that their source is lost, and stop their timers', async ({ t, page }) => {
  const { receive, button } = await openChat(t, page);
  await receive(chat.launch('count', 'Count the pears'), chat.ready('count'), chat.permission(1, { toolCallId: 'rm' }));
  const elements = [page.locator('offshoot-tree'), page.locator('offshoot-conversation')];
  for (const element of elements) await waitForText(element, /Running.*\ds/);

  await page.evaluate(() => window.acp.setState('reconnecting'));
  for (const element of elements) await waitForText(element.getByRole('status'), 'Reconnecting…');
  await waitForRender(page);
  for (const element of elements) assert.equal(await element.getByText(/Running|^\d+s$/).count(), 0);
  assert.equal(await button('Allow').count(), 0);
  await assertAccessible(page);

  await page.evaluate(() => window.acp.setState('live'));
  await button('Allow').waitFor();
  await waitForText(elements[0], 'Running');
  await page.evaluate(() => window.acp.close());
  for (const element of elements) await waitForText(element.getByRole('status'), 'Disconnected');
});

pageTest("a store without a catalog is drawn in the page's language", async ({ t, page }) => {
  await openChat(t, page);
  await page.evaluate(() => window.show((window.plain = new window.SessionStore())));
  await waitForText(page.locator('offshoot-tree'), 'Loading');
  await page.evaluate(() => window.plain.apply({ type: 'snapshot', session: window.acp.store('chat').session }));
  const label = () => page.getByRole('tree').getAttribute('aria-label');
  assert.match(await label(), /^[A-Z][a-z]+/);
  await page.evaluate(() => (document.documentElement.lang = 'zh-CN'));
  await page.getByRole('tree', { name: /\p{Script=Han}/u }).waitFor();
});
