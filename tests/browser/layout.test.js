// Browser tests of the layout that the views share: what fits on a phone, and how long texts are cut.

import assert from 'node:assert/strict';
import { askPermission } from './support/requests.js';
import { assertAccessible, pageTest, waitForHidden, waitForText } from './support/shell.js';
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

pageTest('the sidebar scrolls to a session that a link opens', async ({ home, page, open }) => {
  const root = newSession(home, TITLE);
  root.finish('Done.');
  for (let count = 0; count < 18; count++) newSession(home, `Chore ${count}`, `/work/field-${count}`).finish('Done.');
  await open(`#/session/${root.id}`);
  const { y } = await page.locator('.session[aria-current]').boundingBox();
  const view = await page.locator('.projects').boundingBox();
  assert.ok(y >= view.y && y < view.y + view.height);
});

pageTest('a call that waits for permission is not drawn as running', async ({ home, page, open }) => {
  const root = newSession(home, TITLE);
  const host = await open();
  const call = await askPermission(host, root, root, `shake ${'the next tree and '.repeat(12)}rest`);
  root.call('Bash', { command: 'count baskets' });
  await waitForText(page.locator('.fold:has(.mark[data-state=waiting])'), /shake the next tree.*Needs input/);
  await waitForText(page.locator('.fold:has(.mark[data-state=running])'), 'count baskets');
  root.answer(call, 'Shaken.');
  await waitForHidden(page.locator('.fold .mark[data-state=waiting]'));
});

pageTest(
  'a wide table on a phone does not give each word of a cell a line',
  async ({ home, page, open }) => {
    const row = (cell) => `|${` ${cell} |`.repeat(6)}
`;
    newSession(home, TITLE).finish(row('Tree') + row('---') + row('some pears were ripe'));
    await open();
    assert.ok((await page.locator('td').first().boundingBox()).height < 60);
  },
  PHONE,
);
