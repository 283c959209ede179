// Browser tests of the child pane: live updates, navigation, keyboard use, missing transcripts and narrow screens.

import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import {
  assertAccessible,
  card,
  childPane,
  waitForFocus,
  waitForHidden,
  pageTest,
  waitForText,
  tab,
} from './support/shell.js';
import { newSession } from './support/transcripts.js';

function withChild(home) {
  const root = newSession(home, 'Survey the orchard');
  const launch = root.launch('Count the pears');
  return { root, launch, child: root.child(launch) };
}

pageTest('the child pane follows its child to the end', async ({ home, page, open }) => {
  const { root, launch, child } = withChild(home);
  await open();
  await card(page, 'Count the pears').click();
  const pane = childPane(page, 'Count the pears');
  await waitForText(pane.getByRole('status'), 'Running');
  child.say('Row one has **twelve**.');
  await waitForText(pane.locator('strong'), 'twelve');
  root.collect(launch, child, 'There are 40 pears.');
  await waitForText(pane.getByRole('status'), 'Finished');
  await waitForText(card(page, 'Count the pears'), 'There are 40 pears.');
  await assertAccessible(page);

  await tab(page, 'Subagents');
  await waitForText(page.locator('.agent'), /Explore.*Finished.*3 messages.*2\.4K tokens.*0 files.*last active/);
  await page.getByRole('button', { name: 'Report' }).click();
  await waitForText(page.locator('.report'), 'There are 40 pears.');
  await assertAccessible(page);
});

pageTest('"Spawned by" leads back to each launch, and history retraces the way', async ({ home, page, open }) => {
  const { root, child } = withChild(home);
  const grandchild = child.child(child.launch('Check the ladder'));
  for (let step = 0; step < 400; step++) root.answer(root.call('Bash', { command: `step ${step}` }), 'ok');
  await open(`#/session/${root.id}?agent=${grandchild.id}`);
  await waitForText(page.locator('.fold'), 'step 399');
  await childPane(page, 'Check the ladder').getByRole('link', { name: 'Spawned by Count the pears' }).click();
  await waitForFocus(card(page, 'Check the ladder'));
  await page.getByRole('link', { name: 'Spawned by Main agent' }).click();
  await waitForFocus(card(page, 'Count the pears'));
  const { y } = await card(page, 'Count the pears').boundingBox();
  assert.ok(y > 100 && y < 800, `the launch is at ${y}`);

  await page.goBack();
  await waitForText(childPane(page, 'Count the pears'));
  await page.goBack();
  await waitForText(childPane(page, 'Check the ladder'));
  await page.goForward();
  await page.reload();
  await waitForText(childPane(page, 'Count the pears'));
  assert.doesNotMatch(page.url(), /token/);
});

pageTest('the keyboard reaches a child through the menu, and comes back', async ({ home, page, open }) => {
  const { child } = withChild(home);
  child.child(child.launch('Check the ladder'));
  await open();
  const menu = page.getByRole('button', { name: '2 subagents, 2 running' });
  await waitForText(menu);
  for (const key of ['Tab', 'Enter', 'Tab']) await page.keyboard.press(key);
  await waitForFocus(menu);
  await page.keyboard.press('Enter');
  const moves = [
    ['Home', 'Main agent'],
    ['End', 'Check the ladder'],
    ['ArrowLeft', 'Count the pears'],
    ['ArrowDown', 'Check the ladder'],
  ];
  await waitForFocus(page.getByRole('treeitem').first());
  for (const [key, name] of moves) {
    await page.keyboard.press(key);
    await waitForFocus(page.getByRole('treeitem', { name }));
  }
  await page.keyboard.press('Enter');
  await waitForFocus(page.getByRole('heading', { name: 'Subagent · Check the ladder' }));
  await page.keyboard.press('Escape');
  await waitForFocus(menu);
});

pageTest('the indicator stays on through a long silence', async ({ home, page, open }) => {
  const { root, child } = withChild(home);
  child.call('Bash', { command: 'make harvest' });
  await page.clock.setFixedTime(Date.now() + 7.5 * 60_000);
  await open(`#/session/${root.id}?agent=${child.id}`);
  await waitForText(
    childPane(page).locator('.footer:has(.mark[data-state=running])'),
    /Running.*make harvest.*quiet for 7m/,
  );
});

pageTest('a transcript that is gone says so, and so does a link to nothing', async ({ home, page, open }) => {
  const { root, launch, child } = withChild(home);
  root.collect(launch, child, 'There are 40 pears.').finish('Done.');
  rmSync(child.path);
  await open(`#/session/${root.id}?agent=${child.id}`);
  await waitForText(childPane(page), 'transcript is gone');
  await waitForText(card(page, 'Count the pears'), 'There are 40 pears.');
  await page.goto(page.url().replace(child.id, 'nobody'));
  await waitForText(page.getByRole('status'), 'no such agent');
});

pageTest(
  'a phone shows one pane at a time, and none is too wide',
  async ({ home, page, open }) => {
    withChild(home);
    await open('#/sessions');
    await page.getByRole('link', { name: 'Survey the orchard' }).click();
    await waitForHidden(page.getByRole('searchbox'));
    await card(page, 'Count the pears').click();
    assert.equal((await childPane(page).boundingBox()).width, 375);
    await assertAccessible(page);
    await page.getByRole('link', { name: 'Close' }).click();
    for (const name of ['Subagents', 'Timeline']) {
      await tab(page, name);
      await waitForText(page.locator('.body .opener'), 'Count the pears');
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375);
    }
    await tab(page, 'Sessions');
    await waitForText(page.getByRole('searchbox'));
  },
  { viewport: { width: 375, height: 700 } },
);
