// Browser tests of launch readiness. No button or link may open a child before it is ready, and each must work as soon
// as the child is ready.

import assert from 'node:assert/strict';
import {
  assertAccessible,
  card,
  childPane,
  waitForFocus,
  waitForHidden,
  pageTest,
  waitForText,
  waitForRender,
  tab,
} from './support/shell.js';
import { newSession } from './support/transcripts.js';

/** Yields each button that opens the launch's child, after navigating to the view that contains it. */
async function* controls(page, title) {
  yield card(page, title);
  await tab(page, 'Subagents');
  yield page.locator('shell-panel .opener', { hasText: title });
  await tab(page, 'Timeline');
  yield page.locator('shell-timeline .opener', { hasText: title });
  await page.getByRole('button', { name: /^\d+ subagents?/ }).click();
  yield page.getByRole('treeitem', { name: title });
}

async function assertDisabled(page, control, reason) {
  await control.and(page.locator(`[aria-disabled=true][aria-description="${reason}"]`)).waitFor();
  const address = page.url();
  const tooltip = page.getByRole('tooltip');
  await control.hover();
  await waitForText(tooltip, reason);
  await page.mouse.move(0, 0);
  await waitForHidden(tooltip);
  await control.focus();
  await waitForText(tooltip, reason);
  await page.keyboard.press('Enter');
  await page.keyboard.press('Space');
  await control.click({ force: true });
  await waitForRender(page);
  await waitForFocus(control);
  assert.equal(page.url(), address);
  assert.equal(await page.locator('.child').count(), 0);
}

pageTest('no control opens a launch that is being created', async ({ home, page, open }) => {
  newSession(home, 'Survey the orchard').launch('Count the pears');
  await open();
  for await (const control of controls(page, 'Count the pears')) {
    await assertDisabled(page, control, 'Creating…');
    await assertAccessible(page);
  }
});

pageTest('no control opens a launch that failed before it was ready', async ({ home, page, open }) => {
  const root = newSession(home, 'Survey the orchard');
  const launch = root.launch('Count the pears');
  await open();
  await waitForText(card(page, 'Count the pears'), 'Creating…');
  root.answer(launch, 'Agent type not found', { failed: true });
  await waitForText(card(page, 'Count the pears'), 'Agent type not found');
  for await (const control of controls(page, 'Count the pears')) await assertDisabled(page, control, 'Failed');
});

pageTest('each control comes alive in place, and keeps the focus', async ({ home, page, open }) => {
  const root = newSession(home, 'Survey the orchard');
  const launches = [0, 1, 2, 3].map((row) => root.launch(`Walk row ${row}`));
  await open();
  for await (const found of controls(page, /Walk row \d/)) {
    const launch = launches.shift();
    const control = found.filter({ hasText: launch.input.description });
    await waitForText(control, 'Creating…');
    await control.focus();
    const element = await control.elementHandle();
    root.child(launch);
    await waitForText(control, 'Running');
    await waitForHidden(page.getByRole('tooltip'));
    assert.deepEqual(await element.evaluate((same) => [same.matches(':focus'), same.ariaDisabled]), [true, null]);
    await page.keyboard.press(launches.length % 2 ? 'Enter' : 'Space');
    await waitForText(childPane(page, launch.input.description));
    await page.keyboard.press('Escape');
    await waitForHidden(childPane(page));
  }
});

pageTest('of parallel launches, the pointer opens only the one that is ready', async ({ home, page, open }) => {
  const root = newSession(home, 'Survey the orchard');
  root.launch('Count the pears');
  root.child(root.launch('Count the plums'));
  await open();
  await assertDisabled(page, card(page, 'Count the pears'), 'Creating…');
  for await (const control of controls(page, 'Count the plums')) {
    await control.click();
    await childPane(page, 'Count the plums').getByRole('link', { name: 'Close' }).click();
    await waitForHidden(childPane(page));
  }
});

pageTest('the shared callback and a deep link wait for readiness', async ({ home, page, open }) => {
  const root = newSession(home, 'Survey the orchard');
  const launch = root.launch('Count the pears');
  await open();
  await waitForText(card(page, 'Count the pears'));
  const address = page.url();
  const detail = { parentId: root.id, toolCallId: launch.id };
  await page.evaluate((detail) => dispatchEvent(new CustomEvent('offshoot-open', { detail })), detail);
  assert.equal(page.url(), address);

  await page.goto(`${address}?parent=${root.id}&launch=${launch.id}`);
  await waitForText(page.getByRole('status'), 'cannot be opened: Creating…');
  assert.equal(await childPane(page).count(), 0);
  root.child(launch);
  await waitForText(childPane(page, 'Count the pears'), 'Please: Count the pears');
});

pageTest('Chinese labels come from the catalog, and the choice is kept', async ({ home, page, open }) => {
  newSession(home, 'Survey the orchard').launch('Count the pears');
  await open();
  await page.getByLabel('Language').selectOption('zh-CN');
  await assertDisabled(page, card(page, 'Count the pears'), '创建中');
  await page.reload();
  await waitForText(page.getByRole('link', { name: '时间线' }));
  assert.equal(await page.locator('html').getAttribute('lang'), 'zh-CN');
});
