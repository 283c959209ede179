// Browser tests of the view of changed files, in the web shell and in an exported page.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { serveFiles } from './support/project.js';
import { conversation, writeFile } from './support/scrolling.js';
import { assertAccessible, pageTest, tab, waitForHidden, waitForText } from './support/shell.js';
import { newSession, scratchFolder } from './support/transcripts.js';

function harvest(home) {
  const root = newSession(home, 'Bring in the harvest');
  writeFile(root, '/work/orchard/notes/plan.txt');
  for (let tree = 0; tree < 1100; tree++) root.say(`Tree ${tree}.`);
  const launch = root.launch('Pick');
  const child = root.child(launch);
  for (const path of ['/work/orchard/notes/plan.txt', '/work/orchard/plan.txt', '/tmp/crate.txt'])
    writeFile(child, path);
  return root.collect(launch, child, 'Picked.').finish('Done.');
}

const editor = (page, name, path) => page.getByRole('button', { name: `Open where ${name} changed ${path}` });

pageTest('the changed files say who changed them, and each agent opens at its edit', async ({ home, page, open }) => {
  harvest(home);
  await open();
  await page.locator('.primary header').getByRole('link', { name: '3 files' }).click();
  const paths = page.locator('.file-path');
  await paths.first().waitFor();
  assert.deepEqual(await paths.allTextContents(), ['/tmp/crate.txt', 'notes/plan.txt', 'plan.txt']);
  await assertAccessible(page);
  await page.getByLabel('Filter by path or agent').fill('plan main');
  await waitForText(page.locator('.shown'), '1 of 3 shown');

  await editor(page, 'Pick', 'notes/plan.txt').click();
  await waitForText(conversation(page, '.child').locator('[data-revealed]'), 'notes/plan.txt');
  assert.deepEqual(await paths.allTextContents(), ['notes/plan.txt']);
  await editor(page, 'Main agent', 'notes/plan.txt').click();
  await waitForText(conversation(page).locator('[data-revealed]'), 'notes/plan.txt');
});

pageTest(
  'a session without children has the tab, which stays short and follows it live',
  async ({ home, page, open }) => {
    const root = newSession(home, 'Label every tree');
    await open();
    await tab(page, 'Files');
    const empty = page.getByRole('heading', { name: 'No files changed' });
    await empty.waitFor();
    for (let file = 0; file < 2000; file++) writeFile(root, `/work/orchard/labels/tree${file}.txt`);
    await waitForText(page.locator('.shown'), '2,000 of 2,000 shown');
    await waitForHidden(empty);
    assert.ok((await page.locator('.changed-file').count()) < 100);
    await page.getByLabel('Filter by path or agent').fill('shed');
    await page.getByRole('heading', { name: 'No file matches' }).waitFor();
  },
);

pageTest('an exported page has the same view', async ({ t, home, page }) => {
  const folder = scratchFolder();
  const args = ['export', harvest(home).id, '--output', `${folder}/index.html`];
  execFileSync(process.env.OFFSHOOT, args, { env: { HOME: home, USERPROFILE: home }, stdio: 'pipe' });
  await page.goto(`${await serveFiles(t, folder)}#/files`);
  await page.getByLabel('Filter by path or agent').fill('crate');
  await waitForText(page.locator('.shown'), '1 of 3 shown');
  await assertAccessible(page);
  await editor(page, 'Pick', '/tmp/crate.txt').click();
  await waitForText(page.locator('.child [data-revealed]'), 'crate.txt');
});
