// Browser tests of the bar that says who needs input, and of the tab's title.

import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { ageHome, keepAlive } from './support/history.js';
import { askPermission, askQuestion, sendHook } from './support/requests.js';
import { assertAccessible, childPane, pageTest, waitForFocus, waitForHidden, waitForText } from './support/shell.js';
import { newSession } from './support/transcripts.js';

const PHONE = { viewport: { width: 390, height: 780 }, hasTouch: true };

const cue = (page) => page.locator('.needs-input > .request');

/** Waits until the element is what a click at its centre would hit, without any scrolling. */
async function waitInView(locator) {
  const isHit = (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(element.getRootNode().elementFromPoint(x + width / 2, y + height / 2));
  };
  await locator.page().waitForFunction(isHit, await locator.elementHandle());
}

pageTest('a request is in view whatever the list shows, and one click opens it', async ({ home, page, open }) => {
  const root = newSession(home, 'Survey the orchard');
  const child = root.child(root.launch('Count the pears'));
  for (let row = 0; row < 60; row++) child.say(`Row ${row} is counted.`);
  let other;
  for (let count = 0; count < 45; count++) other = newSession(home, `Mend gate ${count}`, '/work/farm').finish('Done.');
  const host = await open(`#/session/${other.id}`);
  await page.getByRole('searchbox').fill('gate');
  await waitForText(page.getByRole('heading', { level: 1 }), 'Mend gate 44');
  assert.equal(await cue(page).count(), 0);

  const call = await askPermission(host, root, child, 'shake tree');
  // Parallel calls push the request far from the end of the conversation.
  for (let row = 0; row < 40; row++) child.call('Read', { file_path: `row-${row}.txt` });
  await waitForText(cue(page), /Needs input.*Survey the orchard.*Count the pears · Permission: Bash: shake tree/);
  assert.equal(await page.title(), '(1) Needs input · Survey the orchard · Offshoot');
  assert.equal(await page.locator('.sidebar').getByText('Survey the orchard').count(), 0);
  await assertAccessible(page);
  for (const name of ['Start', 'Search', 'Usage', 'Teams']) {
    await page.locator('.pages').getByRole('link', { name }).click();
    await waitInView(cue(page));
  }

  const asked = childPane(page, 'Count the pears').locator('.row', { hasText: 'shake tree' }).last();
  await cue(page).click();
  await page.waitForURL(/block=/);
  await waitInView(asked);
  // A reader who has scrolled away is taken back to the request.
  await childPane(page)
    .locator('.scroller')
    .evaluate((scroller) => (scroller.scrollTop = 0));
  await waitForText(childPane(page), 'Please: Count the pears');
  await cue(page).click();
  await asked.waitFor();
  await waitInView(asked);

  child.answer(call, 'Shaken.');
  await waitForHidden(cue(page));
  assert.equal(await page.title(), 'Survey the orchard · Offshoot');
});

pageTest(
  "on a phone the bar stays above a child's pane, and leads to the root that asks",
  async ({ home, page, open }) => {
    const root = newSession(home, 'Survey the orchard');
    const child = root.child(root.launch('Count the pears', { run_in_background: true }));
    await open(`#/session/${root.id}?agent=${child.id}`);
    await waitForText(childPane(page), 'Please: Count the pears');
    askQuestion(root, 'Count the plums too?');
    await waitForText(cue(page), 'Question: Count the plums too?');
    await waitInView(cue(page));
    await assertAccessible(page);
    await cue(page).tap();
    await waitForHidden(childPane(page));
    await waitForText(page.locator('offshoot-conversation'), 'Count the plums too?');
  },
  PHONE,
);

pageTest('many requests are listed, and the bar goes through them', async ({ home, page, open }) => {
  for (let field = 0; field < 30; field++) askQuestion(newSession(home, `Sow field ${field}`), `Is ${field} dry?`);
  await open('#/teams');
  await waitForText(page.getByRole('button', { name: 'All 30' }));
  assert.equal(await page.title(), '(30) Needs input · Sow field 29 · Offshoot');
  for (const field of [29, 28, 27]) {
    await waitForText(cue(page), `Is ${field} dry?`);
    await cue(page).click();
    await waitForText(page.getByRole('heading', { level: 1 }), `Sow field ${field}`);
    // The question takes the focus when it has loaded, and would then get a key that was meant for the bar.
    await page.locator('[data-revealed]:focus-within', { hasText: `Is ${field} dry?` }).waitFor();
  }

  await page.getByRole('button', { name: 'All 30' }).press('Enter');
  await assertAccessible(page);
  await page.getByRole('button', { name: 'All 30' }).press('End');
  await waitForFocus(page.locator('#requests').getByRole('button', { name: 'Is 0 dry?' }));
  await page.keyboard.press('Enter');
  await waitForText(page.getByRole('heading', { level: 1 }), 'Sow field 0');
  await waitForHidden(page.locator('#requests'));
});

pageTest('a request that only a hook knows of is shown and opens', async ({ page, open }) => {
  const host = await open('#/teams');
  const session = { session_id: 'unwritten', cwd: '/work/orchard' };
  await sendHook(host, { ...session, hook_event_name: 'UserPromptSubmit', prompt: 'Survey the orchard' });
  const tool = { tool_name: 'Bash', tool_input: { command: 'shake tree' } };
  await sendHook(host, { ...session, ...tool, hook_event_name: 'PermissionRequest' });
  await waitForText(cue(page), /Survey the orchard.*shake tree/);
  await cue(page).click();
  await waitForText(page.locator('offshoot-conversation'), 'shake tree');
});

pageTest('a teammate in its own terminal is opened in the session of its lead', async ({ home, page, open }) => {
  const root = newSession(home, 'Bring in the harvest');
  const member = { name: 'ida', team_name: 'harvest' };
  const result = { ...member, status: 'teammate_spawned', agent_id: 'ida@harvest', tmux_pane_id: '%1' };
  root.answer(root.launch('Pick the pears', member), 'Spawned.', { result });
  const ida = newSession(home, 'Please pick the pears');
  const first = { ...JSON.parse(readFileSync(ida.path, 'utf8')), teamName: 'harvest', agentName: 'ida' };
  writeFileSync(ida.path, `${JSON.stringify(first)}\n`);
  await askPermission(await open('#/teams'), ida, ida, 'shake tree');
  await waitForText(cue(page), 'shake tree');
  await cue(page).click();
  await waitForText(childPane(page, 'ida'), 'shake tree');
  await waitForText(page.getByRole('heading', { level: 1 }), 'Bring in the harvest');
});

pageTest('a question from hours ago is found behind many newer sessions', async ({ t, home, page, open }) => {
  if (process.platform !== 'linux') return t.skip('the test needs the start time of a process');
  const root = newSession(home, 'Survey the orchard');
  askQuestion(root, 'Count the plums too?');
  keepAlive(home, root);
  for (let count = 0; count < 120; count++) newSession(home, `Mend gate ${count}`).finish('Mended.');
  ageHome(home, 3);
  await open('#/teams');
  await waitForText(cue(page), /Count the plums too\?.*3h ago/);
});
