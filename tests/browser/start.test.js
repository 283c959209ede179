// Browser tests of the start page, of the sidebar's filter, and of the names of projects.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ProjectNames } from '../../shell/web/app/projects.js';
import { askPermission } from './support/requests.js';
import { assertAccessible, childPane, pageTest, waitForHidden, waitForText } from './support/shell.js';
import { newSession } from './support/transcripts.js';

const group = (page, name) => page.locator(`.start [data-group=${name}]`);

pageTest('the start page has the sessions at work, those that need input first', async ({ home, page, open }) => {
  newSession(home, 'Mend the gate').finish('Mended.');
  const host = await open('#/');
  await waitForText(group(page, 'working'), 'Nothing is at work');
  await waitForText(group(page, 'recent'), /Mend the gate.*orchard · Claude Code.*1.2K tokens/);

  const root = newSession(home, 'Survey the orchard');
  const launch = root.launch('Count the pears');
  const child = root.child(launch);
  const sower = newSession(home, 'Sow the field', '/work/farm');
  sower.call('Bash', { command: 'plough --deep' });
  await waitForText(group(page, 'working'), /Sow the field.*\/work\/farm.*Main agent\d+s.*plough --deep.*1.2K tokens/);
  await waitForText(group(page, 'working'), /Survey the orchard.*Count the pears.*1 subagent.*1 running/);

  const call = await askPermission(host, root, child, 'shake tree');
  await waitForText(group(page, 'waiting'), /Count the pears.*waiting [1-9]\d*s.*Permission: Bash: shake tree/);
  const titles = page.locator('.work-card h3 a');
  assert.deepEqual(await titles.allTextContents(), ['Survey the orchard', 'Sow the field']);
  await assertAccessible(page);

  // The sidebar's filter leaves the page as it is.
  await page.getByRole('searchbox').fill('quince');
  await waitForText(page.locator('.sidebar').getByRole('status'), 'No session matches');
  sower.finish('Sown.');
  await waitForText(group(page, 'recent'), /Sow the field.*Mend the gate/);

  child.answer(call, 'Shaken.');
  await waitForHidden(group(page, 'waiting'));
  await group(page, 'working').getByRole('button', { name: 'Count the pears' }).click();
  await waitForText(childPane(page, 'Count the pears'), 'shake tree');
});

pageTest(
  'on a phone the start page and the list lead to each other',
  async ({ home, page, open }) => {
    newSession(home, 'Survey the orchard');
    await open('#/');
    await waitForText(group(page, 'working'), 'Survey the orchard');
    await assertAccessible(page);
    await page.getByRole('link', { name: 'Sessions', exact: true }).tap();
    await waitForText(page.locator('.sidebar'), 'Survey the orchard');
    await waitForHidden(page.getByRole('main'));
    await page.getByRole('link', { name: 'Start' }).tap();
    await waitForText(group(page, 'working'), 'Survey the orchard');
  },
  { viewport: { width: 390, height: 780 }, hasTouch: true },
);

pageTest('the filter finds words in any order, also in the project and the harness', async ({ home, page, open }) => {
  newSession(home, 'Please fix these lint errors').finish('Fixed.');
  newSession(home, 'Fix the gate', '/work/farm').finish('Fixed.');
  await open('#/');
  const titles = page.locator('.sidebar .session .title');
  for (const [text, expected] of [
    ['fix lint errors', 'Please fix these lint errors'],
    ['code FARM  claude fix', 'Fix the gate'],
    ['errors orchard', 'Please fix these lint errors'],
  ]) {
    await page.getByRole('searchbox').fill(text);
    await waitForHidden(titles.filter({ hasNotText: expected }));
    await waitForText(titles, expected);
  }
  await page.getByRole('searchbox').fill('lint gate');
  await waitForText(page.locator('.sidebar').getByRole('status'), 'No session matches');
  await page.getByRole('link', { name: 'Search all conversations for “lint gate”' }).click();
  await page.waitForURL(({ hash }) => hash === '#/search?q=lint+gate');
});

pageTest('projects with the same folder name are told apart', async ({ home, page, open }) => {
  newSession(home, 'Count the pears', '/work/orchard/api').finish('Forty.');
  newSession(home, 'Mend the gate', '/work/farm/api').finish('Mended.');
  await open('#/');
  const headings = page.locator('.projects h2');
  await waitForText(group(page, 'recent'), /farm\/api.*orchard\/api/);
  assert.deepEqual(await headings.allTextContents(), ['farm/api', 'orchard/api']);

  await page.getByRole('searchbox').fill('gate');
  await waitForHidden(headings.filter({ hasText: 'orchard' }));
  await headings.getByRole('button', { name: 'farm/api' }).press('Enter');
  await waitForText(page.getByRole('note'), '/work/farm/api');
  await group(page, 'recent').getByRole('link', { name: 'Count the pears' }).click();
  await page.locator('header').getByRole('button', { name: 'orchard/api' }).click();
  await waitForText(page.getByRole('note'), '/work/orchard/api');
});

test('a project is named by the least that tells it from the others', () => {
  const check = (names) => {
    const projects = new ProjectNames().add(Object.keys(names));
    assert.deepEqual(Object.fromEntries(Object.keys(names).map((path) => [path, projects.name(path)])), names);
  };
  check({ '/a/api': 'api', '/a/api/': 'api', '/a/web': 'web', '/': '/' });
  check({ '/a/src/main/api': 'a/…/api', '/b/src/main/api': 'b/…/api' });
  check({ '/api': '/api', '/a/api': '/a/api', '/b/a/api': 'b/a/api', '/c/api': 'c/api' });
  check({ 'C:\\work\\api': 'C:\\…\\api', 'D:\\work\\api': 'D:\\…\\api' });
  check({ 'C:\\work\\api': 'work\\api', '\\\\nas\\old\\api': 'old\\api' });
  check({ 'C:\\Work\\Api': 'Api', 'c:/work/api': 'api' });
});
