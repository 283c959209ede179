// Tests of the usage page: its figures, its chart, and the sessions behind each bar and row.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { assertAccessible, pageTest, waitForFocus, waitForHidden, waitForText } from './support/shell.js';
import { writeSpending } from './support/spending.js';

const UTC = { timezoneId: 'UTC' };

function writeHome(home) {
  writeSpending(home, 'Plant pears', '/work/orchard', [
    { at: '2020-01-31T23:30:00Z', output: 100_000 },
    { at: '2020-02-03T10:00:00Z', output: 300_000, type: 'Explore' },
  ]);
  writeSpending(home, 'Prune plums', '/work/orchard', [{ at: '2020-02-03T12:00:00Z', output: 1250 }]);
  writeSpending(home, 'Weed beds', '/old/orchard', [{ at: '2020-02-05T12:00:00Z', output: 900_000, model: 'own-1' }]);
}

const group = (page, name) => page.getByRole('region', { name, exact: true });
const pane = (page) => page.getByRole('region', { name: /^Sessions: / });
const choose = (page, name) => page.getByRole('link', { name, exact: true }).click();

pageTest(
  'the usage page has the figures and the notes of the command',
  async ({ home, page, open }) => {
    writeHome(home);
    await open('#/usage');
    await waitForText(page.locator('.usage-totals'), /≥\$6\.01.*1\.3M.*\$4\.50.*23\.1%/);
    const table = execFileSync(process.env.OFFSHOOT, ['usage', '--by', 'model'], { env: { HOME: home } }).toString();
    const [, tokens, cost, delegated, percent] = /^claude\S+.* (\S+) +(\S+) +(\S+) +(\S+%)$/m.exec(table);
    assert.deepEqual(await group(page, 'Model').getByRole('link').allTextContents(), [
      `claude-sonnet-4-5${cost}${tokens.toUpperCase()} tokens · subagents ${delegated}, ${percent} of the tokens`,
      'own-1–900.0K tokens',
    ]);
    const names = (name) => group(page, name).locator('.share-name').allTextContents();
    assert.deepEqual(await names('Project'), ['work/orchard', 'old/orchard']);
    assert.deepEqual(await names('Agent type'), ['Explore', 'Main agent']);
    assert.deepEqual(await names('Harness'), ['Claude Code']);
    await waitForText(page.locator('.usage-notes'), /No price for own-1.*list prices/);
    await assertAccessible(page);

    await choose(page, 'Tokens');
    await page.reload();
    await waitForText(group(page, 'Model').getByRole('link').first(), /^own-1900\.0K/);
  },
  UTC,
);

pageTest(
  "the chart has gaps, uses the browser's days, and is read by keyboard",
  async ({ home, page, open }) => {
    writeHome(home);
    await open('#/usage');
    const bars = page.locator('.chart-bar');
    const labels = () => bars.evaluateAll((all) => all.map((bar) => bar.ariaLabel.split(' · ')[0].replace(/\s/g, ' ')));
    await bars.first().waitFor();
    assert.deepEqual(await labels(), ['Sat, Feb 1, 2020: $1.50', 'Mon, Feb 3, 2020: $4.52', 'Wed, Feb 5, 2020: –']);
    const [first, second] = await Promise.all([bars.nth(0).boundingBox(), bars.nth(1).boundingBox()]);
    assert.equal(Math.round((second.x - first.x) / first.width), 2);

    await bars.last().focus();
    await page.keyboard.press('ArrowLeft');
    await waitForText(page.locator('.chart-readout'), /Feb 3, 2020 · \$4\.52.*subagents \$4\.50/);
    await page.keyboard.press('Enter');
    await waitForText(pane(page), /Plant pears.*\$4\.50.*Prune plums.*\$0\.02/);
    await assertAccessible(page);
    await page.keyboard.press('Escape');
    await waitForFocus(bars.nth(1));

    await choose(page, 'Week');
    await waitForHidden(bars.nth(2));
    assert.deepEqual(await labels(), ['Jan 27 – Feb 2, 2020: $1.50', 'Feb 3 – 9, 2020: ≥$4.51']);
    await choose(page, 'Month');
    await page.getByRole('link', { name: /^February 2020: ≥\$6\.01/ }).click();
    await waitForText(pane(page), '3 sessions');
  },
  { timezoneId: 'Asia/Tokyo' },
);

pageTest(
  'every row leads to its sessions with their parts, from one scan',
  async ({ home, page, open }) => {
    writeHome(home);
    const ages = [];
    page.on('request', (request) => {
      if (request.url().includes('/api/usage')) ages.push(new URL(request.url()).searchParams.get('maxAge'));
    });
    await open('#/usage');
    for (const [by, name, parts] of [
      ['Project', 'work/orchard', ['$6.00', '$0.02']],
      ['Model', 'own-1', ['–']],
      ['Harness', 'Claude Code', ['$6.00', '$0.02', '–']],
      ['Agent type', 'Main agent', ['$1.50', '$0.02', '–']],
    ]) {
      await group(page, by).getByRole('link', { name }).click();
      const amounts = page.getByRole('region', { name: `Sessions: ${name}` }).locator('.share-amount');
      await amounts.first().waitFor();
      assert.deepEqual(await amounts.allTextContents(), parts);
    }
    await pane(page).getByRole('link', { name: 'Prune plums' }).click();
    await page.getByRole('heading', { level: 1, name: 'Prune plums' }).waitFor();
    await page.goBack();
    await waitForText(pane(page), 'Weed beds');
    assert.equal(ages.filter((age) => age === '0').length, 1);
  },
  UTC,
);

pageTest(
  'a time range selects requests, and new work shows by itself',
  async ({ home, page, open }) => {
    writeHome(home);
    await open('#/usage');
    await page.getByLabel('Time range').selectOption('Last 7 days');
    await page.getByRole('heading', { name: 'No usage in this time range' }).waitFor();
    writeSpending(home, 'Pick figs', '/work/figs', [{ at: new Date().toISOString(), output: 200_000 }]);
    await waitForText(page.locator('.usage-totals'), '$3.00');

    await page.getByLabel('Time range').selectOption('custom');
    await page.getByLabel('From', { exact: true }).fill('2020-01-31');
    await page.getByLabel('To', { exact: true }).fill('2020-01-31');
    await waitForText(page.locator('.usage-totals'), '$1.50');
    await page.reload();
    await choose(page, 'List them');
    await waitForText(pane(page).getByRole('listitem'), /Plant pears.*\$1\.50/);
  },
  UTC,
);

pageTest(
  'the usage page says when it is empty or has failed, and aborts a request that is no longer wanted',
  async ({ page, open }) => {
    await page.route('**/api/usage?*', (route) =>
      route.fulfill({ status: 500, json: { message: 'the disk is gone' } }),
    );
    await open('#/usage?range=soon&by=colour&period=year');
    await waitForText(page.getByRole('alert'), 'the disk is gone');
    await page.unrouteAll();
    await page.getByRole('button', { name: 'Try again' }).click();
    await page.getByRole('heading', { name: 'No usage yet' }).waitFor();

    await page.route('**/api/usage?*', () => {});
    const held = page.waitForRequest('**/api/usage?*');
    await page.getByLabel('Time range').selectOption('Today');
    const request = await held;
    const aborted = page.waitForEvent('requestfailed', (failed) => failed === request);
    await page.getByLabel('Time range').selectOption('Last 7 days');
    await aborted;
  },
  { expectedInConsole: /status of 500/ },
);

pageTest(
  'on a phone the chart fits, also with a date that is decades off, and a tap opens a bar',
  async ({ home, page, open }) => {
    writeHome(home);
    writeSpending(home, 'Wrong clock', '/work/orchard', [{ at: '1971-01-01T00:00:00Z', output: 10 }]);
    await open('#/usage?period=day');
    await waitForText(page.locator('.chart-readout'), 'Hatched gaps are shortened');
    for (const part of ['.chart-scroller', '.usage-report']) {
      assert.ok(await page.locator(part).evaluate((box) => box.scrollWidth <= box.clientWidth), part);
    }
    await page.getByRole('link', { name: /^Mon, Feb 3/ }).tap();
    await waitForText(pane(page), /\$4\.52 · 2 sessions/);
    await assertAccessible(page);
    await pane(page).getByRole('link', { name: 'Close' }).tap();
    await page.locator('.chart-plot').waitFor();
  },
  { ...UTC, viewport: { width: 390, height: 800 }, hasTouch: true },
);
