// Browser tests of links that open a conversation at one block.

import assert from 'node:assert/strict';
import { conversation, focusedRow, readingPlace } from './support/scrolling.js';
import { assertAccessible, card, pageTest, waitForFocus, waitForHidden, waitForText } from './support/shell.js';
import { newSession } from './support/transcripts.js';

/** Waits until a marked text can be seen: no scrolling part hides it. Returns all marked texts. */
async function visibleMarks(page) {
  const handle = await page.waitForFunction(() => {
    const ranges = [...(CSS.highlights.get('offshoot-match') ?? [])];
    const isVisible = (range) => {
      const { left, top, height } = range.getBoundingClientRect();
      const parent = range.startContainer.parentElement;
      return parent.contains(parent.getRootNode().elementFromPoint(left + 1, top + height / 2));
    };
    return ranges.some(isVisible) && ranges.map(String);
  });
  return handle.jsonValue();
}

const lines = (count) => 'another line of pears\n'.repeat(count);

pageTest(
  'a link opens far up at its block, unfolded, with the text marked and in view',
  async ({ home, page, open }) => {
    const root = newSession(home, `${lines(200)}The Quince is last.`);
    root.answer(root.call('Bash', { command: 'ls' }), `${lines(80)}a medlar (ripe)\n${lines(20)}`);
    root.say('Found a **very rare** sloe.');
    for (let tree = 0; tree < 700; tree++) root.say(`Tree ${tree}.`);
    const link = (query) => `#/session/${root.id}?${new URLSearchParams(query)}`;
    const go = (query) => page.evaluate((hash) => (location.hash = hash), link(query));
    await open(link({ block: 1, q: 'MEDLAR (ripe' }));
    const scroller = conversation(page);
    assert.deepEqual(await visibleMarks(page), ['medlar (ripe']);
    assert.deepEqual(await focusedRow(scroller), { index: 1, isInView: true });
    await assertAccessible(page);

    await go({ block: 0, q: 'quince' });
    await waitForText(scroller.locator('[data-revealed]'), 'Quince');
    assert.deepEqual(await visibleMarks(page), ['Quince']);

    await go({ block: 2, q: 'rare** sloe' });
    await waitForText(scroller.locator('[data-revealed]'), 'sloe');
    assert.deepEqual(await visibleMarks(page), ['rare sloe']);

    await go({ block: 400 });
    await waitForText(scroller.locator('[data-revealed]'), 'Tree 397.');
    await readingPlace(scroller);
    assert.deepEqual(await focusedRow(scroller), { index: 400, isInView: true });
  },
);

pageTest('a text in the cut part of the last block is marked and in view', async ({ home, page, open }) => {
  const root = newSession(home, 'Count the pears');
  root.answer(root.call('Bash', { command: 'count' }), `${lines(1000)}the quince\n${lines(100)}`);
  await open(`#/session/${root.id}?block=1&q=quince`);
  assert.deepEqual(await visibleMarks(page), ['quince']);
});

pageTest("a link opens a child's block, and a block that is not there is ignored", async ({ home, page, open }) => {
  const root = newSession(home, 'Bring in the harvest');
  const launch = root.launch('Pick');
  const child = root.child(launch).think('Maybe the damson first.');
  root.collect(launch, child, 'Picked.');
  await open(`#/session/${root.id}?agent=${child.id}&block=1&q=damson`);
  await waitForText(conversation(page, '.child').locator('[data-revealed] .unfolded'), 'damson');
  assert.deepEqual(await visibleMarks(page), ['damson']);
  await page.keyboard.press('Escape');
  await waitForHidden(page.locator('.child'));
  assert.doesNotMatch(page.url(), /block=|q=/);
  for (const block of ['999', '-1', 'x', '0.5']) {
    await page.evaluate((hash) => (location.hash = hash), `#/session/${root.id}?block=${block}`);
    assert.equal((await readingPlace(conversation(page))).index, 0);
    assert.equal(await page.locator('[data-revealed]').count(), 0);
  }
});

pageTest("a text in a launch's prompt or result is shown, although it has a child", async ({ home, page, open }) => {
  const root = newSession(home, 'Bring in the harvest');
  const launch = root.launch('Pick', { prompt: `${lines(60)}Leave the damson.` });
  root.collect(launch, root.child(launch), `${lines(60)}The quince was ripe.`);
  await open(`#/session/${root.id}?block=1&q=damson`);
  assert.deepEqual(await visibleMarks(page), ['damson']);
  await assertAccessible(page);
  await page.getByRole('button', { name: 'Details' }).press('Enter');
  await waitForHidden(page.locator('.launch .disclosure').first());
  await waitForFocus(card(page, 'Pick'));
  await page.evaluate((hash) => (location.hash = hash), `#/session/${root.id}?block=1&q=quince`);
  await waitForText(page.locator('.launch .output'), 'quince');
  assert.deepEqual(await visibleMarks(page), ['quince']);
});
