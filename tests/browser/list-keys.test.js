// Browser tests of the paging keys and the focus in lists that are too long to be in the page whole.

import assert from 'node:assert/strict';
import { addChildren, conversation, distanceToEnd, focusedRow, readingPlace, writeFile } from './support/scrolling.js';
import { pageTest, tab, waitForFocus, waitForText } from './support/shell.js';
import { newSession } from './support/transcripts.js';

/** Presses a key, and returns the index of the row that then has the focus, which must be in view. */
async function press(scroller, key) {
  await scroller.page().keyboard.press(key);
  await readingPlace(scroller);
  const row = await focusedRow(scroller);
  assert.ok(row?.isInView, `after ${key}: ${JSON.stringify(row)}`);
  return row.index;
}

pageTest('the paging keys move the focus in every long list, and scrolling keeps it', async ({ home, page, open }) => {
  const root = newSession(home, 'Count every tree');
  addChildren(root, 130);
  for (let file = 0; file < 130; file++) writeFile(root, `/work/orchard/tree${file}.txt`);
  await open();
  for (const [name, label, last] of [
    ['Subagents', 'Subagents', 129],
    ['Timeline', 'Timeline', 130],
    ['Files', 'Files changed', 129],
  ]) {
    await tab(page, name);
    const scroller = page.getByRole('group', { name: label, exact: true });
    await scroller.locator('.opener').first().focus();
    const first = await press(scroller, 'PageDown');
    assert.ok(first > 3);
    assert.ok((await press(scroller, 'PageDown')) >= 2 * first - 1);
    assert.equal(await press(scroller, 'End'), last);
    assert.equal(await press(scroller, 'ArrowUp'), last - 1);
    assert.ok((await press(scroller, 'PageUp')) < last - 4);
    assert.equal(await press(scroller, 'Home'), 0);
    await scroller.evaluate((element) => (element.scrollTop = element.scrollHeight));
    await readingPlace(scroller);
    assert.deepEqual(await focusedRow(scroller), { index: 0, isInView: false });
    assert.equal(await press(scroller, 'ArrowDown'), 1);
  }

  await page.locator('#menu-button').click();
  const items = page.getByRole('treeitem');
  const focusedItem = () => items.evaluateAll((all) => all.findIndex((item) => item.matches(':focus')));
  await waitForFocus(items.first());
  await page.keyboard.press('PageDown');
  assert.ok((await focusedItem()) > 10);
  await page.keyboard.press('End');
  assert.equal(await focusedItem(), 130);
  await page.keyboard.press('PageUp');
  assert.ok((await focusedItem()) < 120);
});

pageTest('the paging keys take the focus along in a long conversation', async ({ home, page, open }) => {
  const root = newSession(home, 'Count every tree');
  for (let tree = 0; tree < 200; tree++) root.think(`Is it ${tree}?`).say(`Tree ${tree}.`);
  await open();
  const scroller = conversation(page);
  await waitForText(scroller, 'Tree 199.');
  await scroller.locator('.fold').last().focus();
  assert.ok((await press(scroller, 'PageUp')) < 390);
  assert.equal(await press(scroller, 'Home'), 0);
  assert.ok((await press(scroller, 'PageDown')) > 10);
  assert.equal(await press(scroller, 'End'), 400);
  assert.equal(await distanceToEnd(scroller), 0);
  await scroller.evaluate((element) => (element.scrollTop = 0));
  await waitForText(scroller, 'Count every tree');
  assert.deepEqual(await focusedRow(scroller), { index: 400, isInView: false });
});
