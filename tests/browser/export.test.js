// Tests of the page that `offshoot export --format html` writes, opened from a file.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { inCheckout } from './support/project.js';
import { assertAccessible, card, childPane, pageTest, tab, waitForRender, waitForText } from './support/shell.js';
import { newSession } from './support/transcripts.js';

/** A saved session with costs, whose root was still at work. */
const SAVED = inCheckout('shell/tests/cli/export/version-1.json');
const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

/** Exports a session and opens the page. The test then fails on any request, except those for the page itself. */
async function openExport({ page, home, allowUrl }, target, ...flags) {
  const file = join(home, 'run.html');
  const env = { HOME: home, USERPROFILE: home, LANG: 'en_US.UTF-8' };
  execFileSync(process.env.OFFSHOOT, ['export', target, '-o', file, ...flags], { env });
  const url = pathToFileURL(file).href;
  allowUrl(url);
  await page.goto(url);
  return url;
}

pageTest('an export shows the tree, the totals and every conversation', async (test) => {
  const { page } = test;
  await openExport(test, SAVED);
  await waitForText(page.locator('.totals'), /4\.7K.*\$1\.75/);
  await waitForText(page.getByRole('treeitem'), /Redraw it.*3\.5K.*\$1\.50/);
  await waitForText(page.locator('.footer'), '1.2K tokens · $0.25');
  await assertAccessible(page);

  await card(page, 'Redraw it').click();
  await waitForText(childPane(page, 'Redraw it').locator('.diff'), '<svg/>');
  await assertAccessible(page);
  await page.reload();
  await page.getByRole('link', { name: 'Spawned by Main agent' }).click();
  await card(page, 'Redraw it').waitFor();

  await tab(page, 'Timeline');
  await waitForText(page.locator('.lane'), 'Redraw it');
  await tab(page, 'Files changed');
  await assertAccessible(page);
  await page.locator('.changed-file', { hasText: 'logo.svg' }).getByRole('button', { name: 'Redraw it' }).click();
  await childPane(page, 'Redraw it').waitFor();
});

pageTest('the clock of a session that was at work stands still', async (test) => {
  await openExport(test, SAVED);
  await waitForText(test.page.getByRole('note'), 'still at work');
  await waitForText(test.page.getByRole('treeitem'), /Main agent.*Running\s*20s/);
});

pageTest('the reader chooses the language and the theme', async (test) => {
  const { page } = test;
  await openExport(test, SAVED, '--lang', 'zh-CN');
  await waitForText(page.getByRole('treeitem'), '主智能体');
  await page.getByLabel('语言').selectOption('en');
  await waitForText(card(page, 'Redraw it'), /Finished.*Subagent/);
  await page.getByLabel('Theme').selectOption('dark');
  assert.equal(await page.evaluate(() => getComputedStyle(document.documentElement).colorScheme), 'dark');
  assert.doesNotMatch(await page.locator('#app').ariaSnapshot(), /智能体|已完成/);
});

pageTest('a child that is not ready cannot be opened, also by a link', async (test) => {
  const { page, home } = test;
  const root = newSession(home, 'Start one');
  const launch = root.launch('Not there yet');
  const url = await openExport(test, root.id);
  await waitForText(card(page, 'Not there yet'), 'Creating…');
  await card(page, 'Not there yet').click({ force: true });
  await page.goto(`${url}#/session?parent=${root.id}&launch=${launch.id}`);
  await waitForText(page.getByRole('status'), 'cannot be opened: Creating…');
  assert.equal(await childPane(page).count(), 0);
});

pageTest('transcript text stays text, and images come from the file', async (test) => {
  const { page, home } = test;
  const text = '</title></script><script>window.ran = 1</script><!-- <script> \u2028 <img src="http://remote.test/a">';
  // Bytes after the end of a PNG are ignored. They make the image too large to stay in its block.
  const data = Buffer.concat([Buffer.from(PIXEL, 'base64'), Buffer.alloc(20_000)]).toString('base64');
  const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data } };
  const root = newSession(home, [{ type: 'text', text }, image]);
  root.answer(root.call('Probe', { unusual: text }), `${'line\n'.repeat(9000)}the last line`);
  root.finish(`${text} ![a](http://remote.test/b.png)`);
  await openExport(test, root.id);

  await waitForText(page.locator('[data-kind=assistant]'), '<script>window.ran = 1</script><!--');
  assert.ok((await page.title()).startsWith('</title></script>'));
  assert.equal(await page.locator('img').evaluate((img) => img.decode().then(() => img.naturalWidth)), 1);
  await page.getByRole('button', { name: /Probe/ }).click();
  await waitForText(page.locator('.input dt'), 'unusual');
  await waitForText(page.locator('.output'), 'the last line');
  assert.equal(await page.evaluate(() => window.ran), undefined);
});

pageTest('a long conversation opens at its start, and draws only what is in view', async (test) => {
  const { page, home } = test;
  const root = newSession(home, 'Count');
  for (let number = 0; number < 1500; number++) root.say(`Number ${number}`);
  root.finish('Counted');
  await openExport(test, root.id);
  await waitForText(page.locator('.block'), 'Number 0');
  assert.ok((await page.locator('.block').count()) < 200);
  await page.getByRole('button', { name: 'Latest' }).click();
  await waitForText(page.locator('.block'), 'Counted');
});

pageTest(
  'on a phone nothing is wider than the screen, and an opened child comes into view',
  async (test) => {
    const { page } = test;
    await openExport(test, SAVED, '--no-content');
    await waitForText(page.getByRole('note'), 'All content was left out');
    await page.getByRole('treeitem', { name: /painter/ }).click();
    await childPane(page).locator('.footer').waitFor();
    await waitForRender(page);
    const { y, height } = await childPane(page).boundingBox();
    assert.ok(y >= -1 && y + height <= 668, `${y} ${height}`);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  },
  { viewport: { width: 360, height: 667 } },
);
