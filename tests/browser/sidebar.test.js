// Browser tests of the sidebar: the empty state, the live session list, its labels and warnings, and who needs input.

import assert from 'node:assert/strict';
import { assertAccessible, childPane, waitForFocus, waitForHidden, pageTest, waitForText } from './support/shell.js';
import { newSession, writeQwenSession } from './support/transcripts.js';

pageTest('an empty home says what to do, and shows the first session when it starts', async ({ home, page, open }) => {
  await open();
  await waitForText(page.getByRole('main'), /No sessions yet.*Start Claude Code, Codex.* or .*offshoot demo/);
  await assertAccessible(page);
  newSession(home, 'Survey the orchard');
  await waitForText(page.getByRole('main').getByRole('link'), 'Survey the orchard');
});

pageTest('sessions are grouped, counted, filtered and live', async ({ home, page, open }) => {
  const other = newSession(home, 'Mend the gate', '/work/farm').finish('Mended.');
  const root = newSession(home, 'Survey the orchard');
  const pears = root.launch('Count the pears');
  const plums = root.launch('Count the plums');
  const counter = root.child(pears);
  root.child(plums);
  await open(`#/session/${other.id}`);
  const sidebar = page.getByRole('navigation', { name: 'Sessions' });
  await waitForText(sidebar.getByRole('link', { name: 'Survey the orchard Running, 2 subagents, 2 running' }), '+2');
  assert.deepEqual((await sidebar.getByRole('heading').allTextContents()).sort(), ['farm', 'orchard']);

  root.collect(pears, counter, 'Forty.');
  await waitForText(sidebar.getByRole('link', { name: '2 subagents, 1 running' }), '+1');
  await sidebar.getByRole('button', { name: /Count the plums.*Subagent · Explore/ }).click();
  await waitForText(childPane(page, 'Count the plums'));

  await page.keyboard.press('/');
  await page.keyboard.type('GATE');
  await waitForHidden(sidebar.getByText('Survey the orchard'));
  await page.keyboard.press('ArrowDown');
  await waitForFocus(sidebar.getByRole('link', { name: 'Mend the gate' }));
  await page.getByRole('searchbox').fill('quince');
  await waitForText(sidebar.getByRole('status'), 'No session matches');
});

pageTest('whoever needs input stands out', async ({ home, page, open }) => {
  const root = newSession(home, 'Survey the orchard');
  const child = root.child(root.launch('Count the pears'));
  const { input } = child.call('Bash', { command: 'shake tree' });
  const url = new URL((await open()).url);
  await waitForText(page.locator('.launch'), 'shake tree');
  const payload = { hook_event_name: 'PermissionRequest', session_id: root.id, transcript_path: root.path };
  const body = JSON.stringify({
    ...payload,
    agent_id: child.id,
    agent_type: 'Explore',
    tool_name: 'Bash',
    tool_input: input,
  });
  const headers = { authorization: `Bearer ${url.searchParams.get('token')}`, 'content-type': 'application/json' };
  await fetch(new URL('/api/hooks/claude', url), { method: 'POST', headers, body });

  await waitForText(page.getByRole('link', { name: 'Survey the orchard Needs input' }));
  await page.locator('.needs-input').getByRole('button', { name: 'Count the pears' }).click();
  assert.match(await page.title(), /^\(1\) Needs input/);
  await waitForText(childPane(page).getByRole('status'), 'Needs input');
  await assertAccessible(page);
});

pageTest('two sessions with the same id are selected, opened and reloaded apart', async ({ home, page, open }) => {
  const root = newSession(home, 'Survey the orchard');
  root.child(root.launch('Count the pears')).say('Forty so far.');
  await open(`#/session/${root.id}`);
  const sidebar = page.getByRole('navigation', { name: 'Sessions' });
  const assertShown = async (title, harness) => {
    await page.waitForURL((url) => url.hash.startsWith(`#/session/${harness}%3A${root.id}`));
    await waitForText(page.getByRole('heading', { level: 1 }), title);
    await waitForText(sidebar.locator('[aria-current=page]'), title);
    assert.equal(await sidebar.locator('[aria-current=page]').count(), 1);
  };
  await waitForText(page.getByRole('heading', { level: 1 }), 'Survey the orchard');

  // The open session stays open, although its bare id would open the newer one.
  writeQwenSession(home, root.id, 'Mend the gate');
  await assertShown('Survey the orchard', 'claude');
  await page.reload();
  await assertShown('Survey the orchard', 'claude');

  await sidebar.getByRole('link', { name: 'Mend the gate' }).click();
  await assertShown('Mend the gate', 'qwen');
  await waitForText(page.locator('offshoot-conversation'), 'Done: Mend the gate');

  await sidebar.getByRole('button', { name: /Count the pears/ }).click();
  await assertShown('Survey the orchard', 'claude');
  await page.reload();
  await waitForText(childPane(page, 'Count the pears'), 'Forty so far.');

  await page.getByRole('searchbox').fill('survey');
  await waitForHidden(sidebar.getByText('Mend the gate'));
  await assertShown('Survey the orchard', 'claude');
});

/** Lets `change` edit each page of the session list before the browser receives it. */
function editSessionList(page, change) {
  const isList = (url) => url.pathname === '/api/sessions';
  return page.route(isList, async (route) => {
    // The request fails if the test has ended and the host has stopped.
    const json = await route
      .fetch()
      .then((response) => response.json())
      .catch(() => undefined);
    if (!json) return;
    change(json);
    await route.fulfill({ json });
  });
}

pageTest('a harness is shown by its title, or by its name if it has none', async ({ home, page, open }) => {
  const known = newSession(home, 'Survey the orchard').finish('Surveyed.');
  newSession(home, 'Mend the gate').finish('Mended.');
  await editSessionList(page, ({ sessions }) => {
    for (const row of sessions) if (row.id !== known.id) row.harness = 'homemade';
  });
  await open();
  await waitForText(page.getByRole('link', { name: 'Survey the orchard' }), 'Claude Code ·');
  await waitForText(page.getByRole('link', { name: 'Mend the gate' }).locator('.about'), /^homemade ·/);
});

pageTest("the list's diagnostics are shown as text for as long as they last", async ({ home, page, open }) => {
  newSession(home, 'Survey the orchard');
  const message = 'too many sessions are at work, so <b>some</b> were dropped';
  let diagnostics = [{ kind: 'limit', message, count: 3 }];
  await editSessionList(page, (list) => (list.diagnostics = diagnostics));
  await open();
  const warning = page.getByRole('navigation', { name: 'Sessions' }).getByRole('note');
  assert.equal(await warning.textContent(), `${message} ×3`);
  await assertAccessible(page);

  diagnostics = undefined;
  newSession(home, 'Mend the gate');
  await waitForHidden(warning);
});
