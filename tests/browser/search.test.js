// Tests of the page that searches all sessions.

import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { sendHook } from './support/requests.js';
import { assertAccessible, childPane, pageTest, waitForFocus, waitForHidden, waitForText } from './support/shell.js';
import { newSession, writeQwenSession } from './support/transcripts.js';

const field = (page) => page.getByRole('searchbox', { name: 'Search all sessions' });
const status = (page) => page.locator('.search-status');

/** Waits until the block with this text is inside the window. */
async function waitInView(locator) {
  await locator.evaluate(
    (element) =>
      new Promise((done) => new IntersectionObserver(([entry]) => entry.isIntersecting && done()).observe(element)),
  );
}

pageTest('a key opens the search, and a hit opens at its block in a child', async ({ home, page, open }) => {
  const root = newSession(home, 'Check the orchard');
  const launch = root.launch('Inspect the pears');
  const child = root.child(launch);
  child.answer(child.call('Bash', { command: 'inspect' }), '🍐🍐 <b>Fire Blight</b> in row nine');
  for (let row = 0; row < 150; row++) child.say(`Row ${row} is healthy`);
  root.collect(launch, child, 'One row is ill').finish('Checked');
  await open('#/teams');
  await page.getByRole('heading', { level: 1 }).waitFor();
  await page.keyboard.press('Control+k');
  await waitForFocus(field(page));
  await assertAccessible(page);
  await page.keyboard.type('fire blight');

  const hit = page.locator('.hit');
  await waitForText(status(page), '1 match in 1 session');
  await waitForText(page.locator('.hit-group'), /Check the orchard.*orchard.*Claude Code/);
  await waitForText(hit, /Inspect the pears.*Bash · Output.*\d:\d\d.*<b>Fire Blight<\/b>/);
  assert.equal(await hit.locator('mark').textContent(), 'Fire Blight');
  await assertAccessible(page);
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Enter');
  await waitInView(childPane(page, 'Inspect the pears').getByText('in row nine'));
});

pageTest('hits of two harnesses with one id open their own sessions, and filters narrow them', async (test) => {
  const { home, page, open } = test;
  const { id } = newSession(home, 'Graft a quince', '/work/nursery').finish('Grafted');
  writeQwenSession(home, id, 'Stew a quince');
  await open('#/search?q=quince');
  for (const title of ['Graft a quince', 'Stew a quince']) {
    await page.locator('.hit', { hasText: title }).first().click();
    await page.getByRole('heading', { level: 1, name: title }).waitFor();
    await page.goBack();
  }
  await page.getByLabel('Harness').selectOption('Qwen Code');
  await waitForText(status(page), '2 matches in 1 session');
  await page.getByLabel('Project', { exact: true }).fill('nursery');
  await page.getByRole('heading', { name: 'Nothing was found with these filters' }).waitFor();
  await page.reload();
  await page.getByLabel('Harness').selectOption('All harnesses');
  await waitForText(status(page), '1 match in 1 session');
});

pageTest('a link with an unknown harness searches all harnesses', async ({ home, page, open }) => {
  newSession(home, 'Check the orchard').finish('The medlar is ripe');
  await open('#/search?q=medlar&harness=nonesuch');
  await waitForText(status(page), '1 match in 1 session');
  assert.equal(await page.getByLabel('Harness').locator('option:checked').textContent(), 'All harnesses');
});

pageTest('a hit in a child whose session is gone opens that child', async ({ home, page, open }) => {
  const root = newSession(home, 'Check the orchard');
  root.child(root.launch('Inspect')).finish('The mulberry is ripe');
  rmSync(root.path);
  await open('#/search?q=mulberry');
  await page.locator('.hit').click();
  await waitInView(page.locator('offshoot-conversation').getByText('is ripe'));
});

pageTest('a hit opens at its block although a hook has added one before it', async ({ home, page, serve }) => {
  const root = newSession(home, 'Check the orchard').finish('Checked');
  const host = await serve();
  const payload = { hook_event_name: 'UserPromptSubmit', session_id: root.id, transcript_path: root.path };
  await sendHook(host, { ...payload, prompt: 'Only the hook has this' });
  await page.goto(`${host.url}#/session/${root.id}`);
  await page.locator('offshoot-conversation').getByText('Only the hook has this').waitFor();
  root.answer(root.call('Bash', { command: 'ls' }), 'trees').finish('The damson is ripe');
  await page.goto(`${host.url}#/search?q=damson`);
  await page.locator('.hit').click();
  assert.match(await page.locator('[data-revealed]').textContent(), /The damson is ripe/);
  await waitForText(page.locator('offshoot-conversation .scroller'), /Only the hook has this.*The damson/);
});

pageTest('more results come on request, and Back returns to the same results and place', async (test) => {
  const { home, page, open } = test;
  for (let session = 0; session < 12; session++) {
    const root = newSession(home, `Harvest ${session}`);
    for (let basket = 0; basket < 20; basket++) root.say(`Medlar ${session}/${basket}.`);
    root.finish('Done');
  }
  await open('#/search?q=medlar');
  await waitForText(status(page), 'The first 200 matches, in 10 sessions');
  await page.getByRole('button', { name: 'Show more results' }).click();
  await waitForText(status(page), /^240 matches in 12 sessions/);
  await waitForFocus(page.locator('.hit', { hasText: 'Medlar 1/0.' }));
  await page.getByRole('button', { name: 'Show 16 more in this session' }).last().click();
  const hit = page.locator('.hit', { hasText: 'Medlar 0/12.' });
  await hit.scrollIntoViewIfNeeded();
  const place = await hit.boundingBox();
  await hit.click();
  await waitInView(page.locator('offshoot-conversation').getByText('Medlar 0/12.'));

  newSession(home, 'One more medlar');
  await page.goBack();
  await waitForFocus(hit);
  assert.deepEqual(await hit.boundingBox(), place);
  await waitForText(status(page), /^240 matches/);
  await field(page).press('Enter');
  await waitForText(page.locator('.hit').first(), 'One more medlar');
});

pageTest(
  'a newer text aborts the search under way, and a refusal is explained',
  async ({ home, page, open }) => {
    newSession(home, 'Pick sloes').finish('Picked');
    await page.route('**/api/search?q=slow*', () => {});
    await open('#/search?q=slow');
    await waitForText(status(page), 'Searching…');
    const aborted = page.waitForEvent('requestfailed', (request) => request.url().includes('q=slow'));
    await field(page).fill('sloes');
    await aborted;
    await waitForText(status(page), '1 match');
    assert.ok(await page.locator('.search-results').evaluate((box) => box.scrollWidth <= box.clientWidth));

    await field(page).fill('x'.repeat(2001));
    await waitForText(page.getByRole('alert'), 'more than 2000 characters');
    await field(page).fill('');
    await waitForHidden(page.locator('.request-failure'));
  },
  { expectedInConsole: /status of 400/, viewport: { width: 390, height: 800 } },
);
