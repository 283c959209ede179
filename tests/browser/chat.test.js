// Tests of what the shell shows of a live ACP session: images, links, questions, requests, exit codes and state.

import assert from 'node:assert/strict';
import { proxiedSession } from './support/acp.js';
import { assertAccessible, pageTest, tab, waitForText } from './support/shell.js';
import { newSession } from './support/transcripts.js';

/** Draws an image of noise, which does not compress, and returns it as an ACP content block. */
async function noiseImage(page, size) {
  const url = await page.evaluate((size) => {
    const canvas = Object.assign(document.createElement('canvas'), { width: size, height: size });
    const pixels = new ImageData(size, size);
    crypto.getRandomValues(pixels.data);
    canvas.getContext('2d').putImageData(pixels, 0, 0);
    return canvas.toDataURL();
  }, size);
  return { type: 'image', mimeType: 'image/png', data: url.split(',')[1] };
}

pageTest('a chat shows its images, links, questions and state', async ({ t, home, page, open }) => {
  await open();
  const chat = proxiedSession(t, home, 'chat');
  const link = (uri) => ({ type: 'resource_link', name: 'notes', uri });
  const images = [await noiseImage(page, 8), await noiseImage(page, 100)];
  chat.prompt([
    { type: 'text', text: 'Paint it' },
    ...images,
    link('https://example.com/a'),
    link('javascript:alert(1)'),
  ]);
  chat.update({ sessionUpdate: 'current_mode_update', currentModeId: 'plan' });
  chat.update({ sessionUpdate: 'usage_update', used: 1500, size: 200_000, cost: { amount: 0.25, currency: 'USD' } });
  chat.update({ sessionUpdate: 'tool_call', toolCallId: 'c1', title: 'make', kind: 'execute', status: 'in_progress' });
  await page
    .locator('.sidebar')
    .getByRole('link', { name: /Paint it/ })
    .click();

  await page.locator('.attachments img').nth(1).waitFor();
  const widths = await page
    .locator('.attachments img')
    .evaluateAll((all) => Promise.all(all.map((image) => image.decode().then(() => image.naturalWidth))));
  assert.deepEqual(widths, [8, 100]);
  await waitForText(page.locator('.attachments'), 'javascript:alert(1)');
  assert.deepEqual(await page.locator('.attachments a').allTextContents(), ['https://example.com/a']);
  await waitForText(page.locator('.facts'), /context 1.5K of 200K.*mode plan.*0.25 USD reported/);

  await page.getByRole('button', { name: /make/ }).click();
  const updateCall = (fields) => chat.update({ sessionUpdate: 'tool_call_update', toolCallId: 'c1', ...fields });
  for (const data of ['one ', 'two ']) {
    updateCall({ _meta: { terminal_output_delta: { terminal_id: 'c1', data } } });
    await waitForText(page.locator('pre.output'), data.trim());
  }
  updateCall({ status: 'failed', _meta: { terminal_exit: { terminal_id: 'c1', exit_code: 2 } } });
  await waitForText(page.locator('.exit'), 'exit code 2');
  assert.equal(await page.locator('pre.output').textContent(), 'one two ');

  const colour = { type: 'string', title: 'Which colour?', enum: ['red', '<b>blue</b>'] };
  const requestedSchema = { type: 'object', properties: { colour } };
  chat.request(7, 'elicitation/create', { mode: 'form', message: 'One thing first', requestedSchema });
  await waitForText(page.locator('.needs-input'), 'Question: One thing first');
  await waitForText(page.locator('[data-kind=question]'), /Which colour\?.*red.*<b>blue<\/b>/);
  await assertAccessible(page);
  chat.answer(7, { action: 'accept', content: { colour: 'red' } });
  await waitForText(page.locator('[data-chosen]'), 'red');
});

pageTest('a duration leaves out the idle time before a follow-up', async ({ t, home, page, open }) => {
  const now = t.mock.method(Date, 'now');
  const start = new Date().getTime() - 3_600_000;
  const at = (seconds) => now.mock.mockImplementation(() => start + seconds * 1000);
  at(0);
  const root = newSession(home, 'Survey the orchard');
  const launch = root.launch('Count the pears');
  const child = root.child(launch);
  // Records at one moment are a millisecond apart, and durations are rounded down.
  at(10.5);
  root.collect(launch, child, 'Forty.');
  at(1800);
  child.prompt('Count again');
  at(1820);
  child.finish('Still forty.');
  now.mock.restore();
  await open();
  await tab(page, 'Subagents');
  await waitForText(page.getByTitle('Duration'), /^30s$/);
});
