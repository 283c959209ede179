// Browser tests of the timeline's zooming and panning.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { assertAccessible, childPane, pageTest, tab, waitForRender, waitForText } from './support/shell.js';
import { bars, lane, START, TimedSession } from './support/timed.js';

const IN_UTC = { timezoneId: 'UTC' };

/** Ten hours of work, with a child of twenty minutes in the middle, and forty of three seconds one after another. */
function longSession(home) {
  const session = new TimedSession(home).turns([0, 36_000]).child('Pears', [17_400, 18_600]);
  for (let tree = 0; tree < 40; tree++) session.child(`Tree ${tree}.`, [30_000 + tree * 4, 30_003 + tree * 4]);
  return session;
}

function button(page, name) {
  return page.getByRole('button', { name, exact: true });
}

async function pears(page) {
  return (await bars(page, 'Pears'))[0];
}

async function period(page) {
  await waitForRender(page);
  return page.locator('.period').textContent();
}

function assertNear(actual, expected, tolerance = 1) {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not near ${expected}`);
}

pageTest(
  'short children never seem to overlap, and each is readable in one step',
  async ({ home, page, open }) => {
    await open(longSession(home).timeline);
    const [[first], [second]] = [await bars(page, 'Tree 0.'), await bars(page, 'Tree 1.')];
    assert.ok(first.right <= second.left);
    await waitForText(lane(page, 'Tree 1.'), '17:20:04 – 17:20:07');
    await assertAccessible(page);

    await button(page, 'Zoom to Tree 1.').click();
    assert.ok((await bars(page, 'Tree 1.'))[0].width > 200);
    assert.deepEqual(await bars(page, 'Pears'), []);
    await waitForText(page.locator('.bar-details'), /Tree 1\..*Finished.*17:20:04 – 17:20:07.*3s · 1\.2K.*Input 1,000/);
    await assertAccessible(page);

    await button(page, 'Fit all').click();
    await page.getByRole('group', { name: 'Timeline' }).evaluate((list) => (list.scrollTop = list.scrollHeight));
    await button(page, 'Fit rows').click();
    const [[before], [last]] = [await bars(page, 'Tree 38.'), await bars(page, 'Tree 39.')];
    assert.ok(before.width > 10 && before.right < last.left);
  },
  IN_UTC,
);

pageTest(
  'the wheel zooms around the pointer, pans sideways, and still scrolls the rows',
  async ({ home, page, open }) => {
    await open(longSession(home).timeline);
    const fitted = await pears(page);
    const x = Math.round(fitted.left);
    await page.mouse.move(x, fitted.y);
    await page.keyboard.down('Control');
    for (let notch = 0; notch < 4; notch++) await page.mouse.wheel(0, -100);
    await page.keyboard.up('Control');
    const zoomed = await pears(page);
    assertNear(zoomed.width, fitted.width * 4);
    assertNear(x - zoomed.left, (x - fitted.left) * 4);

    await page.mouse.wheel(50, 0);
    assertNear((await pears(page)).left, zoomed.left - 50);
    const shown = await period(page);
    await page.mouse.wheel(0, 200);
    await page.waitForFunction(() => document.querySelector('shell-timeline .scroller').scrollTop >= 200);
    assert.equal(await period(page), shown);

    await page.locator('.axis .track').hover();
    await page.mouse.wheel(0, -100);
    assertNear((await pears(page)).width, zoomed.width * Math.SQRT2);
  },
);

pageTest('with many children, the axis follows the rows in view until the user zooms', async ({ home, page, open }) => {
  const session = new TimedSession(home).turns([0, 36_000]);
  for (let tree = 0; tree < 120; tree++) session.child(`Tree ${tree}.`, [tree * 300, tree * 300 + 20]);
  await open(session.timeline);
  assert.ok((await bars(page, 'Tree 1.'))[0].width > 10);
  const list = page.getByRole('group', { name: 'Timeline' });
  await list.evaluate((list) => (list.scrollTop = list.scrollHeight));
  assert.ok((await bars(page, 'Tree 118.'))[0].width > 10);

  await button(page, 'Zoom in').click();
  const shown = await period(page);
  await list.evaluate((list) => (list.scrollTop = 0));
  assert.deepEqual(await bars(page, 'Tree 1.'), []);
  assert.equal(await period(page), shown);
  await button(page, 'Fit all').click();
  assert.ok((await bars(page, 'Tree 1.'))[0].width < 10);
});

pageTest('dragging pans, and opens nothing', async ({ home, page, open }) => {
  await open(longSession(home).timeline);
  const fitted = await pears(page);
  await button(page, 'Zoom in').click();
  const zoomed = await pears(page);
  assertNear(zoomed.width, fitted.width * 2);
  const name = await lane(page, 'Pears').locator('.opener').boundingBox();
  await page.mouse.move(name.x + 40, zoomed.y);
  await page.mouse.down();
  await page.mouse.move(name.x + 120, zoomed.y, { steps: 4 });
  await page.mouse.up();
  assertNear((await pears(page)).left, zoomed.left + 80);
  assert.equal(await childPane(page).count(), 0);
  await button(page, 'Zoom out').click();
  assert.deepEqual(await pears(page), fitted);
});

pageTest(
  'keys zoom, pan, and step through the turns',
  async ({ home, page, open }) => {
    await open(longSession(home).child('Plums', [60, 70], [7200, 7220]).timeline);
    const fitted = await pears(page);
    await lane(page, 'Pears').locator('.opener').focus();
    await page.keyboard.press('+');
    const zoomed = await pears(page);
    assertNear(zoomed.width, fitted.width * 2);
    await page.keyboard.press('ArrowRight');
    assert.ok((await pears(page)).left < zoomed.left - 20);
    await page.keyboard.press('ArrowLeft');
    assertNear((await pears(page)).left, zoomed.left);
    await page.keyboard.press('-');
    assert.deepEqual(await pears(page), fitted);
    await page.keyboard.press('z');
    assert.match(await period(page), /13:45:00 – 14:15:00/);

    await page.keyboard.press('ArrowUp');
    await page.keyboard.press(']');
    await page.keyboard.press(']');
    await waitForText(page.locator('.bar-details'), /Plums.*Turn 2 of 2/);
    assert.match(await period(page), /10:59:55 – 11:00:25/);
    await page.keyboard.press('0');
    assert.deepEqual(await pears(page), fitted);
  },
  IN_UTC,
);

pageTest(
  'on a phone, two fingers zoom, one pans or scrolls, and a tap shows the details',
  async ({ home, page, open }) => {
    await open(longSession(home).timeline);
    const fitted = await pears(page);
    const devtools = await page.context().newCDPSession(page);
    /** Moves the fingers that `fingersAt` places, as its argument goes from 0 to 1. */
    const gesture = async (fingersAt) => {
      for (let step = 0; step <= 5; step++) {
        const touchPoints = fingersAt(step / 5).map(([x, y], id) => ({ x, y, id }));
        await devtools.send('Input.dispatchTouchEvent', { type: step ? 'touchMove' : 'touchStart', touchPoints });
        await waitForRender(page);
      }
      await devtools.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
    };
    await page.touchscreen.tap(fitted.right + 8, fitted.y);
    await waitForText(page.locator('.bar-details'), /Pears.*20m 0s/);
    await gesture((done) => [-1, 1].map((side) => [fitted.x + side * (30 + 90 * done), fitted.y + 40 * done]));
    const zoomed = await pears(page);
    assertNear(zoomed.width, fitted.width * 4);
    assertNear(zoomed.x, fitted.x, 3);
    await gesture((done) => [[250 - 100 * done, fitted.y]]);
    assertNear((await pears(page)).x, zoomed.x - 100);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth * visualViewport.scale), 390);
    await assertAccessible(page);

    const shown = await period(page);
    await gesture((done) => [[200, fitted.y + 200 - 200 * done]]);
    await page.waitForFunction(() => document.querySelector('shell-timeline .scroller').scrollTop > 100);
    assert.equal(await period(page), shown);
  },
  { viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true },
);

pageTest(
  'a long pause is shortened and marked, and the ticks are true on both sides of it',
  async ({ home, page, open }) => {
    const session = new TimedSession(home).turns([0, 600], [86_400, 87_000]);
    await open(session.child('Pears', [300, 360]).child('Plums', [86_700, 86_760]).timeline);
    const [before, after] = await bars(page, 'Main agent');
    const pause = await page.locator('.axis .pause').boundingBox();
    assertNear(pause.x, before.right);
    assertNear(pause.x + pause.width, after.left);
    const ticks = await page
      .locator('.tick')
      .evaluateAll((ticks) => ticks.map((tick) => [tick.dateTime, tick.getBoundingClientRect().left, tick.innerText]));
    for (const [time, x, label] of ticks) {
      const second = (Date.parse(time) - START) / 1000;
      const bar = second <= 600 ? before : after;
      assertNear(x, bar.left + ((second % 86_400) / 600) * bar.width);
      assert.ok(label.endsWith(time.slice(11, 16)));
    }
    assert.deepEqual(await page.locator('.tick .day').allTextContents(), ['Feb 11', 'Feb 12']);

    const { width } = await pears(page);
    await page.getByLabel('Time scale').selectOption('Focus on subagents');
    assert.ok((await pears(page)).width > width * 4);
    await page.getByLabel('Time scale').selectOption('Real time');
    assert.ok((await pears(page)).width < 1);
    assert.equal(await page.locator('.pause').count(), 0);
  },
  IN_UTC,
);

pageTest(
  'a zoomed view stays as it is while the session grows, and after other views',
  async ({ home, page, open }) => {
    const session = new TimedSession(home, Date.now() - 20_000_000).turns([0, 300], [4000, 4300]);
    await open(session.child('Pears', [100, 200]).child('Plums', [4100, 4200]).timeline);
    await button(page, 'Zoom in').click();
    const shown = await period(page);
    const zoomed = await bars(page, 'Main agent');
    session.turns([9000, 15_000], [19_990]).child('Figs', [19_995]);
    await waitForText(lane(page, 'Figs'), 'Running');
    assert.equal(await period(page), shown);
    assert.deepEqual(await bars(page, 'Main agent'), zoomed);

    await lane(page, 'Pears').locator('.opener').click();
    await childPane(page, 'Pears').waitFor();
    assert.equal(await period(page), shown);
    await tab(page, 'Conversation');
    await page.locator('shell-timeline').waitFor({ state: 'detached' });
    await tab(page, 'Timeline');
    assert.equal(await period(page), shown);

    await button(page, 'Fit all').click();
    await button(page, 'Zoom to Figs').click();
    await waitForText(page.locator('.bar-details'), /Figs.*Running.* – now/);
  },
);

pageTest('of thousands of turns, only as many are drawn as can be told apart', async ({ home, page, open }) => {
  const turns = Array.from({ length: 3000 }, (_, turn) => [turn * 1000, turn * 1000 + 20]);
  await open(new TimedSession(home).turns(...turns).child('Pears', [5, 10]).timeline);
  const drawn = await bars(page, 'Main agent');
  assert.ok(drawn.length > 100 && (await page.locator('shell-timeline *').count()) < 1500);
  await lane(page, 'Main agent').locator('.opener').focus();
  await page.keyboard.press('[');
  await waitForText(page.locator('.bar-details'), 'Turn 3,000 of 3,000');
  assert.ok((await bars(page, 'Main agent')).at(-1).width > 200);
});

pageTest('the timeline of an export zooms too', async ({ home, page, allowUrl }) => {
  const file = join(home, 'run.html');
  const env = { HOME: home, USERPROFILE: home, LANG: 'en_US.UTF-8' };
  execFileSync(process.env.OFFSHOOT, ['export', longSession(home).id, '-o', file], { env });
  allowUrl(pathToFileURL(file).href);
  await page.goto(pathToFileURL(file).href);
  await tab(page, 'Timeline');
  await button(page, 'Zoom to Tree 3.').click();
  const zoomed = await bars(page, 'Tree 3.');
  assert.ok(zoomed[0].width > 200);
  await button(page, 'Open').click();
  await childPane(page, 'Tree 3.').waitFor();
  await page.goBack();
  assert.deepEqual(await bars(page, 'Tree 3.'), zoomed);
});
