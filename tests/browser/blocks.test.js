// Browser tests of questions, failed launches, images, and the steps of a plan that open a child.

import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { proxiedSession } from './support/acp.js';
import {
  assertAccessible,
  card,
  childPane,
  pageTest,
  waitForFocus,
  waitForHidden,
  waitForRender,
  waitForText,
} from './support/shell.js';
import { newSession } from './support/transcripts.js';

function appendRecords(path, records) {
  mkdirSync(dirname(path), { recursive: true });
  appendFileSync(path, records.map((record) => `${JSON.stringify(record)}\n`).join(''));
}

/** Draws a PNG of noise, which is too large to stay in its block, and returns it in base64. */
function noise(page) {
  return page.evaluate(() => {
    const canvas = Object.assign(document.createElement('canvas'), { width: 100, height: 100 });
    const pixels = new ImageData(100, 100);
    crypto.getRandomValues(pixels.data);
    canvas.getContext('2d').putImageData(pixels, 0, 0);
    return canvas.toDataURL().split(',')[1];
  });
}

const imageWidth = (image) => image.evaluate((image) => image.decode().then(() => image.naturalWidth));

pageTest('a question tool shows its question, its options and the answer', async ({ home, page, open }) => {
  const root = newSession(home, 'Pick a fruit');
  const options = [{ label: 'Pears', description: 'Ripe in autumn' }, { label: 'Plums' }];
  const ask = (question) => root.call('AskUserQuestion', { questions: [{ question, header: 'Fruit', options }] });
  const first = ask('Which fruit?');
  await open();
  const questions = page.locator('.questions');
  await waitForText(questions, /Which fruit\?.*Pears.*Ripe in autumn.*Plums/);
  assert.equal(await page.locator('[data-chosen]').count(), 0);
  root.answer(first, 'Answered', { result: { answers: { 'Which fruit?': 'Plums' } } });
  await waitForText(page.locator('[data-chosen]'), 'Plums');
  root.answer(ask('And next?'), 'Declined', { failed: true });
  await waitForText(questions, /And next\?.*Not answered/);
  await assertAccessible(page);
});

pageTest('the reason why a launch failed unfolds whole', async ({ home, page, open }) => {
  const root = newSession(home, 'Survey the orchard');
  const reason = `No such agent type.\n${'There are others. '.repeat(600)}\nThe last is Picker.`;
  root.answer(root.launch('Count the pears'), reason, { failed: true });
  await open();
  await page.getByRole('button', { name: 'Show the reason' }).press('Enter');
  await waitForText(page.locator('.launch .output'), 'Please: Count the pears');
  await page.getByRole('button', { name: 'Show all' }).click();
  await waitForText(page.locator('.launch .output'), 'The last is Picker.');
  assert.equal(await page.locator('.launch .output').first().textContent(), reason);
  await assertAccessible(page);
});

pageTest('a pasted image is drawn and can be enlarged', async ({ home, page, open }) => {
  const image = (data) => ({ type: 'image', source: { type: 'base64', media_type: 'image/png', data } });
  const root = newSession(home, 'Survey the orchard');
  const child = root.child(root.launch('Look at it'));
  child.prompt([image(await noise(page)), image('bm8gaW1hZ2U='), { type: 'text', text: 'Is it ripe?' }]);
  await open();
  await card(page, 'Look at it').click();
  const prompt = childPane(page).locator('[data-kind=user]', { hasText: 'Is it ripe?' });
  await waitForText(prompt, 'The content is not available');
  assert.doesNotMatch(await prompt.textContent(), /\[image\]/);
  const button = prompt.getByRole('button', { name: 'Enlarge: Image' });
  await button.press('Enter');
  const viewer = page.getByRole('dialog', { name: 'Image' });
  assert.equal(await imageWidth(viewer.locator('img')), 100);
  await assertAccessible(page);
  await page.keyboard.press('Escape');
  await waitForHidden(viewer);
  await waitForFocus(button);
});

pageTest("an image in Codex's prompt is drawn", async ({ home, page, open }) => {
  const id = randomUUID();
  const timestamp = new Date().toISOString();
  const images = [`data:image/png;base64,${await noise(page)}`];
  appendRecords(join(home, `.codex/sessions/2026/01/02/rollout-2026-01-02T03-04-05-${id}.jsonl`), [
    { timestamp, type: 'session_meta', payload: { id, timestamp, cwd: '/work/orchard', source: 'cli' } },
    { timestamp, type: 'event_msg', payload: { type: 'user_message', message: 'Is it ripe?', images } },
  ]);
  await open();
  assert.equal(await imageWidth(page.locator('[data-kind=user] img')), 100);
  assert.doesNotMatch(await page.locator('[data-kind=user]').textContent(), /\[image\]/);
});

const step = (page, text) => page.locator('.steps li', { hasText: text });

pageTest("a plan's step opens its child once that is ready", async ({ t, home, page, open }) => {
  await open();
  const chat = proxiedSession(t, home, 'chat');
  chat.prompt([{ type: 'text', text: 'Harvest' }]);
  const plan = (status) => {
    const entry = (content, id) => ({ content, status, priority: 'medium', _meta: { qwenTodo: { id } } });
    chat.update({ sessionUpdate: 'plan', entries: [entry('Pick pears', '1'), entry('Pick plums', '2')] });
  };
  plan('pending');
  // The launch has the other step's text, so only the id can link it.
  const rawInput = { description: 'Pick pears', prompt: 'Go', subagent_type: 'picker', todo_id: '2' };
  const meta = (subagentSessionReady) => ({ toolName: 'agent', subagentSessionReady });
  const launch = { toolCallId: 'c1', title: 'Agent', status: 'in_progress', rawInput };
  chat.update({ sessionUpdate: 'tool_call', ...launch, _meta: meta(false) });
  await page
    .getByRole('link', { name: /Harvest/ })
    .first()
    .click();
  const button = page.locator('.steps li').nth(1).getByRole('button');
  await button.and(page.locator('[aria-disabled=true][aria-description="Creating…"]')).waitFor();
  await button.press('Enter');
  await waitForRender(page);
  assert.equal(await childPane(page).count(), 0);
  assert.equal(await page.locator('.steps button').count(), 1);
  await assertAccessible(page);

  plan('in_progress');
  chat.update({ sessionUpdate: 'tool_call_update', ...launch, _meta: meta(true) });
  await waitForText(page.locator('[data-step=in_progress] button'), 'Running');
  await waitForFocus(button);
  await page.keyboard.press('Enter');
  await childPane(page, 'Pick pears').waitFor();
});

pageTest('a launch that is made together with a new plan belongs to that plan', async ({ home, page, open }) => {
  const sessionId = randomUUID();
  const record = (type, ...parts) => {
    const common = { sessionId, cwd: '/work/orchard', timestamp: new Date().toISOString(), uuid: randomUUID() };
    return { ...common, type, message: { role: type === 'assistant' ? 'model' : 'user', parts } };
  };
  const write = (id, content) => ({
    functionCall: { id, name: 'todo_write', args: { todos: [{ id: '1', content, status: 'pending' }] } },
  });
  const written = (id) => ({ functionResponse: { id, name: 'todo_write', response: { output: 'ok' } } });
  const launch = {
    functionCall: { id: 'c3', name: 'agent', args: { description: 'Picker', prompt: 'Go', todo_id: '1' } },
  };
  appendRecords(join(home, `.qwen/projects/-work-orchard/chats/${sessionId}.jsonl`), [
    record('user', { text: 'Harvest' }),
    record('assistant', write('c1', 'Pick pears')),
    record('tool_result', written('c1')),
    record('assistant', { text: 'Done' }),
    record('user', { text: 'Go on' }),
    record('assistant', write('c2', 'Pick plums'), launch),
    record('tool_result', written('c2')),
  ]);
  await open();
  await waitForText(step(page, 'Pick plums').getByRole('button'), 'Picker');
  assert.equal(await step(page, 'Pick pears').count(), 1);
  assert.equal(await step(page, 'Pick pears').getByRole('button').count(), 0);
});

pageTest('a task opens the child that owns it', async ({ home, page, open }) => {
  const root = newSession(home, 'Harvest');
  for (const [id, subject, owner] of [
    ['1', 'Pick pears', 'ida'],
    ['2', 'Pick plums', 'nobody'],
  ]) {
    root.answer(root.call('TaskCreate', { subject }), 'ok', { result: { task: { id } } });
    root.answer(root.call('TaskUpdate', { taskId: id, owner }), 'ok');
  }
  const launch = root.launch('Climb the tree', { name: 'ida' });
  root.child(launch, { toolUseId: launch.id, name: 'ida' });
  await open();
  await step(page, 'Pick pears')
    .getByRole('button', { name: /Running/ })
    .click();
  await waitForText(childPane(page), 'Please: Climb the tree');
  await waitForText(step(page, 'Pick plums'), 'nobody');
  assert.equal(await step(page, 'Pick plums').getByRole('button').count(), 0);
});

pageTest('arguments and structured results are text, not JSON', async ({ home, page, open }) => {
  const root = newSession(home, 'Tell the pickers');
  const message = 'Take the "long" ladder.\nThen rest.';
  const result = JSON.stringify({ sent: true, routing: { to: ['ida', 'bo'], message } });
  root.answer(root.call('Notify', { message }), result);
  root.answer(root.call('Bash', { command: 'cat sent.json' }), result);
  root.answer(root.call('Lookup', {}), '{"id":12345678901234567890}');
  await open();
  const calls = page.locator('[data-kind=tool]');
  for (const index of [0, 1, 2]) await calls.nth(index).locator('.fold').click();
  await calls.first().getByRole('button', { name: 'Full input' }).click();
  assert.equal(await calls.first().locator('.raw dd').textContent(), message);
  assert.deepEqual(await page.locator('.output dt').allTextContents(), ['sent', 'routing', 'to', 'message']);
  assert.equal(await page.locator('.output dd').last().textContent(), message);
  assert.deepEqual(await page.locator('pre.output').allTextContents(), [result, '{"id":12345678901234567890}']);
  await assertAccessible(page);
});

pageTest("the output of a user's own command keeps its columns", async ({ home, page, open }) => {
  const root = newSession(home, 'Count the fruit');
  root.prompt('<bash-input>count</bash-input>').prompt('<bash-stdout>pears  40\nfig     2</bash-stdout>');
  await open();
  assert.equal(await page.locator('[data-kind=notice] pre').textContent(), 'pears  40\nfig     2');
});
