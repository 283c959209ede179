// Browser tests of the layout that the views share: what fits on a phone, and how long texts are cut.

import assert from 'node:assert/strict';
import { assertAccessible, pageTest, waitForText } from './support/shell.js';
import { newSession } from './support/transcripts.js';

const PHONE = { viewport: { width: 390, height: 700 }, hasTouch: true, isMobile: true };
const TITLE = 'Survey the old orchard';

function writeSession(home) {
  const root = newSession(home, TITLE);
  const launch = root.launch('Count the ripe pears');
  const child = root.child(launch);
  child.answer(child.call('Write', { file_path: '/work/orchard/pears.txt', content: '7\n' }), 'Written.');
  child.finish('Seven.');
  root.collect(launch, child, 'Seven.');
  root.launch('Count the plums');
  return root;
}

const isWhole = (locator) => locator.evaluate((element) => element.scrollWidth <= element.clientWidth);

pageTest(
  'on a phone every view fits the width, and its controls are large enough for a finger',
  async ({ home, page, open }) => {
    const session = `#/session/${writeSession(home).id}`;
    await open();
    const views = {
      [session]: '.launch',
      [`${session}/subagents?sort=cost`]: '.agent',
      [`${session}/timeline`]: '.bar',
      [`${session}/files`]: '.changed-file',
      '#/usage?range=custom': '.usage-row',
      '#/search?q=pears': '.hit',
      '#/sessions': '.session',
    };
    for (const [fragment, content] of Object.entries(views)) {
      await page.evaluate((hash) => (location.hash = hash), fragment);
      await page.locator(content).first().waitFor();
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390, fragment);
      const controls = page.locator(':is(select, .button, .title-bar .icon-button, .query-field, .tally):visible');
      const heights = await controls.evaluateAll((all) => all.map((control) => control.offsetHeight));
      assert.ok(heights.length > 0 && Math.min(...heights) >= 36, `${fragment}: ${heights}`);
    }
  },
  PHONE,
);

pageTest(
  'on a phone the header leaves room for the title and the list',
  async ({ home, page, open }) => {
    await open(`#/session/${writeSession(home).id}/subagents`);
    await waitForText(page.locator('.agent'), 'Count the ripe pears');
    assert.ok(await isWhole(page.locator('h1 .clip')));
    assert.ok((await page.locator('shell-panel .scroller').boundingBox()).y < 240);
    await assertAccessible(page);
    await page.getByRole('button', { name: /^1 subagent/ }).tap();
    assert.ok(await isWhole(page.locator('offshoot-tree').getByText('Count the ripe pears')));
  },
  PHONE,
);

pageTest('a long project name takes one line, and keeps its end', async ({ home, page, open }) => {
  const name = 'a-checkout-with-a-very-long-name-for-release-17';
  newSession(home, TITLE, `/work/${name}`);
  await open();
  const heading = page.locator('.projects').getByRole('button', { name, exact: true });
  const whole = await heading.boundingBox();
  const end = await heading.getByText('release-17').boundingBox();
  assert.ok(whole.height < 24);
  assert.ok(end.x + end.width <= (await page.locator('.sidebar').boundingBox()).width);
});

pageTest('a link that names no page opens the start page', async ({ home, page, open }) => {
  newSession(home, TITLE).finish('Done.');
  await open('#/nowhere');
  await waitForText(page.locator('.recent'), TITLE);
  await waitForText(page.locator('.pages [aria-current]'), 'Start');
});
