// Browser tests of the sidebar: the empty state, the live session list, and agents that need input.

import assert from 'node:assert/strict';
import { assertAccessible, childPane, waitForFocus, waitForHidden, pageTest, waitForText } from './support/shell.js';
import { newSession } from './support/transcripts.js';

pageTest('an empty home says what to do, and shows the first session when it starts', async ({ home, page, open }) => {
  await open();
  await waitForText(page.getByRole('main'), /No sessions yet.*offshoot demo/);
  await assertAccessible(page);
  newSession(home, 'Survey the orchard');
  await waitForText(page.getByRole('heading', { level: 1 }), 'Survey the orchard');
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
  assert.match(await page.title(), /^\(1\) Needs input/);
  await page.locator('.needs-input').getByRole('button', { name: 'Count the pears' }).click();
  await waitForText(childPane(page).getByRole('status'), 'Needs input');
  await assertAccessible(page);
});
