// Browser tests of scrolling in a conversation, and of coming back to where one was.

import assert from 'node:assert/strict';
import { addChildren, conversation, distanceToEnd, readingPlace } from './support/scrolling.js';
import { card, childPane, pageTest, tab, waitForHidden, waitForRender, waitForText } from './support/shell.js';
import { newSession } from './support/transcripts.js';

function talk(agent, count) {
  for (let tree = 0; tree < count; tree++) agent.say(`Tree ${tree}. ${'A ripe pear hangs there. '.repeat(tree % 17)}`);
  return agent;
}

async function scrollTo(scroller, share) {
  await scroller.evaluate((element, share) => (element.scrollTop = element.scrollHeight * share), share);
  return readingPlace(scroller);
}

/** Rows have fractional heights and a scroll position is whole, so a place can be a pixel off. */
async function assertAt(scroller, place) {
  const { index, offset } = await readingPlace(scroller);
  assert.equal(index, place.index);
  assert.ok(Math.abs(offset - place.offset) <= 1, `${offset} instead of ${place.offset}`);
}

pageTest('the smallest scroll up leaves the end, and scrolling down follows it again', async ({ home, page, open }) => {
  const root = talk(newSession(home, 'Count every tree'), 150);
  await open();
  const scroller = conversation(page);
  await waitForText(scroller, 'Tree 149.');
  await readingPlace(scroller);
  for (let step = 1; step <= 4; step++) {
    await scroller.evaluate((element) => (element.scrollTop -= 1));
    await waitForRender(page);
    assert.equal(await distanceToEnd(scroller), step);
  }
  const before = await readingPlace(scroller);
  root.say('One more.');
  await waitForText(scroller, 'One more.');
  await assertAt(scroller, before);

  const latest = page.getByRole('button', { name: 'Latest' });
  await scroller.hover();
  await page.mouse.wheel(0, 500);
  await waitForHidden(latest);
  root.say('And another.');
  await waitForText(scroller, 'And another.');
  await readingPlace(scroller);
  assert.equal(await distanceToEnd(scroller), 0);

  for (let step = 0; step < 5; step++) {
    root.say(`Streamed ${step}.`);
    await page.mouse.wheel(0, -3);
    await latest.waitFor();
  }
  await waitForText(scroller, 'Streamed 4.');
  assert.ok((await distanceToEnd(scroller)) > 15);
});

pageTest('rows above that are measured or grow late move nothing', async ({ home, page, open }) => {
  talk(newSession(home, 'Count every tree'), 600);
  await open();
  const scroller = conversation(page);
  await waitForText(scroller, 'Tree 599.');
  const { index } = await scrollTo(scroller, 0.5);
  const row = scroller.locator(`[data-index="${index}"]`);
  const start = (await row.boundingBox()).y;
  await scroller.evaluate((element) => (element.scrollTop -= 400));
  const place = await readingPlace(scroller);
  assert.ok(Math.abs((await row.boundingBox()).y - start - 400) <= 1);
  await scroller
    .locator(`[data-index="${place.index - 1}"] .block`)
    .evaluate((block) => (block.style.height = '300px'));
  await assertAt(scroller, place);
});

pageTest('a conversation keeps its place and what was unfolded', async ({ home, page, open }) => {
  const other = newSession(home, 'Mend the fence').finish('Mended.');
  const root = talk(newSession(home, 'Count every tree'), 200).think('Pears or apples?');
  const launch = root.launch('Pick');
  const child = talk(root.child(launch), 150);
  talk(root.collect(launch, child, 'Picked.'), 300);
  await open(`#/session/${root.id}?block=195`);
  const scroller = conversation(page);
  await scroller.locator('[data-revealed]').waitFor();
  await scroller.getByRole('button', { name: 'Thought' }).click();
  await scroller.evaluate((element) => (element.scrollTop += 137));
  const place = await readingPlace(scroller);
  const assertKept = async () => {
    await waitForText(scroller.locator('.unfolded'), 'Pears or apples?');
    await assertAt(scroller, place);
  };

  await tab(page, 'Subagents');
  await page.locator('.agent').waitFor();
  await page.goBack();
  await assertKept();

  await page.evaluate((id) => (location.hash = `#/session/${id}`), other.id);
  await waitForText(scroller, 'Mended.');
  await page.getByRole('link', { name: 'Count every tree' }).click();
  await assertKept();

  await page.getByLabel('Language').selectOption('zh-CN');
  await page.getByRole('link', { name: '子智能体', exact: true }).waitFor();
  await assertKept();
  await page.locator('select:has([value="zh-CN"])').selectOption('en');
  await page.getByRole('link', { name: 'Subagents', exact: true }).waitFor();

  await page.setViewportSize({ width: 390, height: 860 });
  await assertAt(scroller, place);
  await page.setViewportSize({ width: 1360, height: 860 });
  await assertKept();

  // At this width, the child pane hides the conversation.
  await page.setViewportSize({ width: 1000, height: 860 });
  const narrowPlace = await readingPlace(scroller);
  await card(page, 'Pick').click();
  await waitForText(childPane(page), 'Tree 0.');
  const childPlace = await scrollTo(conversation(page, '.child'), 0.4);
  await page.keyboard.press('Escape');
  await waitForHidden(childPane(page));
  await assertAt(scroller, narrowPlace);
  await card(page, 'Pick').click();
  await assertAt(conversation(page, '.child'), childPlace);
});

pageTest('output that was loaded whole is whole again on return', async ({ home, page, open }) => {
  const root = newSession(home, 'Count the pears');
  root.answer(root.call('Bash', { command: 'count' }), `${'one more pear\n'.repeat(2000)}the quince`);
  await open();
  await page.locator('.fold').click();
  await page.getByRole('button', { name: 'Show all' }).click();
  await waitForText(page.locator('.output'), 'the quince');
  await tab(page, 'Files');
  await waitForHidden(conversation(page));
  await tab(page, 'Conversation');
  await waitForText(page.locator('.output'), 'the quince');
});

pageTest('the list of subagents keeps its place, its order and what was unfolded', async ({ home, page, open }) => {
  const root = newSession(home, 'Count every tree');
  addChildren(root, 120);
  await open(`#/session/${root.id}/subagents?sort=started`);
  const scroller = page.getByRole('group', { name: 'Subagents' });
  await waitForText(scroller, 'Tree 119.');
  const { index } = await scrollTo(scroller, 0.5);
  await scroller
    .locator(`[data-index="${index + 1}"]`)
    .getByRole('button', { name: 'Report' })
    .click();
  const place = await readingPlace(scroller);
  await tab(page, 'Conversation');
  await conversation(page).waitFor();
  assert.doesNotMatch(page.url(), /sort=/);
  await tab(page, 'Subagents');
  await waitForText(scroller.locator('.report'), `number ${119 - index - 1}.`);
  await assertAt(scroller, place);
});
