// Browser tests of the details that open on a click, a tap or a key.

import assert from 'node:assert/strict';
import { writeFile } from './support/scrolling.js';
import { assertAccessible, childPane, pageTest, waitForFocus, waitForHidden, waitForText } from './support/shell.js';
import { newSession } from './support/transcripts.js';

const LONG_TITLE = 'Pick every pear on the north slope before the first frost comes';

pageTest('token parts open by keyboard, stay live, and Escape closes only them', async ({ home, page, open }) => {
  const root = newSession(home, 'Bring in the harvest');
  const child = root.child(root.launch('Pick')).say('Picking.');
  await open(`#/session/${root.id}?agent=${child.id}`);
  const popover = page.locator('.popover');
  const tokens = childPane(page).locator('header').getByRole('button', { name: 'tokens' });
  await tokens.press('Enter');
  await waitForText(popover, /Input1,000.*Output200.*list prices/);
  assert.equal(await tokens.getAttribute('aria-expanded'), 'true');
  await assertAccessible(page);
  child.say('Still picking.');
  await waitForText(popover, /Input2,000.*Output400/);
  await page.keyboard.press('Escape');
  await waitForHidden(popover);
  await waitForFocus(tokens);
  assert.match(page.url(), /agent=/);
  await page.keyboard.press('Space');
  await popover.waitFor();
  await page.keyboard.press('Shift+Tab');
  await waitForHidden(popover);
});

pageTest(
  'a tap shows paths, files, times and a title that is cut off, within a phone screen',
  async ({ home, page, open }) => {
    const root = newSession(home, 'Bring in the harvest');
    const launch = root.launch(LONG_TITLE);
    const child = root.child(launch);
    writeFile(child, '/work/orchard/notes/pears.txt');
    root.collect(launch, child, 'Picked.');
    await open(`#/session/${root.id}/subagents`);
    const popover = page.locator('.popover');
    const assertOpens = async (scope, name, text) => {
      const button = scope.getByRole('button', { name });
      await button.tap();
      await waitForText(popover, text);
      const { x, width } = await popover.boundingBox();
      assert.ok(x >= 0 && x + width <= 390);
      await button.tap();
      await waitForHidden(popover);
    };
    await assertOpens(page.locator('.primary header'), 'orchard', '/work/orchard');
    await assertOpens(page.locator('.agent'), 'tokens', 'Cache read');
    await assertOpens(page.locator('.agent'), 'last active', /Started.*\d:\d\d:\d\d.*Ended/);
    await page.locator('.agent .opener').tap();
    await assertOpens(childPane(page).locator('header'), '1 file', 'notes/pears.txt');
    await assertOpens(childPane(page).locator('h2'), LONG_TITLE, LONG_TITLE);
    await assertAccessible(page);
  },
  { viewport: { width: 390, height: 800 }, hasTouch: true },
);
