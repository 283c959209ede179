// The main path of the web shell in Firefox. The other browser tests go into detail, in Chromium.

import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { after, test } from 'node:test';
import { FirefoxWindow, launchFirefox } from './support/firefox.js';
import { startHost } from './support/host.js';
import { askQuestion } from './support/requests.js';
import { newSession, scratchFolder } from './support/transcripts.js';

const browser = await launchFirefox();
after(() => browser.close());

/** Defines a test that gets a home and a way to open windows on its host. Any console message fails it. */
function firefoxTest(name, body) {
  test(`Firefox: ${name}`, async (t) => {
    const home = scratchFolder();
    const host = await startHost(process.env.OFFSHOOT, home);
    const problems = [];
    const windows = [];
    t.after(async () => {
      for (const { page } of windows) await page.close();
      await host.stop();
    });
    const open = async (fragment, type) => {
      const window = await FirefoxWindow.open(browser, host.url + fragment, problems, type);
      windows.push(window);
      return window;
    };
    try {
      await body({ home, open });
    } finally {
      assert.deepEqual(problems, []);
    }
  });
}

/** Writes a finished session whose one child changed a file. */
function finishedSession(home) {
  const root = newSession(home, 'Survey the orchard');
  const launch = root.launch('Count the pears');
  const child = root.child(launch);
  const edit = { file_path: '/work/orchard/count.py', old_string: 'start = 1', new_string: 'start = 0' };
  child.answer(child.call('Edit', edit), 'ok');
  return root.collect(launch, child.say('One tree has fire blight.'), 'Forty.').finish('There are forty.');
}

firefoxTest('the link leads to a live conversation, its child and its tabs', async ({ home, open }) => {
  const root = newSession(home, 'Survey the orchard').say('I will **delegate** this.');
  const window = await open('');
  await window.click('.sidebar a', 'Survey the orchard');
  assert.ok(!(await window.page.evaluate(() => location.href)).includes('token'));
  await window.waitFor('.prose strong', 'delegate');
  await window.waitFor('.connection', 'Live');

  const launch = root.launch('Count the pears');
  await window.click('.launch .opener[aria-disabled=true]', 'Creating…');
  const child = root.child(launch).say('Twelve so far.');
  const ready = await window.waitFor('.launch .opener:not([aria-disabled=true])', 'Count the pears');
  assert.equal(await window.page.$('.child'), null);
  await ready.click();
  await window.waitFor('.prose', 'Twelve so far.');
  root.collect(launch, child, 'Forty in all.');
  await window.waitFor('.prose', 'Forty in all.');
  await window.page.keyboard.press('Escape');
  await window.waitForNo('.child');

  for (const [name, element] of [
    ['Subagents', 'shell-panel'],
    ['Timeline', 'shell-timeline'],
  ]) {
    await window.click('.tabs a', name);
    await window.waitFor(`${element} .opener`, 'Count the pears');
  }
  await window.page.reload();
  await window.waitFor('shell-timeline .opener', 'Count the pears');
});

firefoxTest('a question shows in a visible tab and in the title of a hidden one', async ({ home, open }) => {
  const shown = finishedSession(home);
  const other = newSession(home, 'Prune the hedge', '/work/garden');
  const child = other.child(other.launch('Measure it'));
  const hidden = await open(`#/session/${shown.id}`, 'tab');
  await hidden.waitFor('.connection', 'Live');
  const visible = await open('#/', 'tab');
  await visible.waitFor('.work-card', 'Prune the hedge');
  await hidden.waitUntil('the tab to be hidden', (page) => page.evaluate(() => document.hidden));

  const question = askQuestion(child, 'Is a metre enough?');
  await hidden.waitUntil('the title', async (page) => /^\(1\).*Prune the hedge/.test(await page.title()));
  await visible.click('.needs-input .request', 'Prune the hedge');
  await visible.waitFor('.child', 'Measure it');
  child.answer(question, 'Yes');
  await visible.waitForNo('.needs-input .request');
  await hidden.waitUntil('the plain title', async (page) => (await page.title()).startsWith('Survey the orchard'));
});

firefoxTest('four windows all stay live', async ({ home, open }) => {
  const opened = [];
  for (let number = 0; number < 4; number++) {
    const root = newSession(home, `Survey orchard ${number}`).say('Starting.');
    const window = await open(`#/session/${root.id}`);
    await window.waitFor('.prose', 'Starting.');
    opened.push({ root, window });
  }
  for (const { root, window } of opened) {
    assert.equal(await window.page.evaluate(() => document.hidden), false);
    root.say('Still here.');
    await window.waitFor('.prose', 'Still here.');
    await window.waitFor('.connection', 'Live');
  }
});

firefoxTest('the timeline zooms, and a changed file leads to its editor', async ({ home, open }) => {
  const root = finishedSession(home);
  // The records were written within milliseconds, so an earlier prompt gives the timeline something to zoom into.
  const earlier = `"timestamp":"${new Date(Date.now() - 60_000).toISOString()}"`;
  writeFileSync(root.path, readFileSync(root.path, 'utf8').replace(/"timestamp":"[^"]*"/, earlier));
  const window = await open(`#/session/${root.id}/timeline`);
  await window.waitFor('shell-timeline .opener', 'Count the pears');
  const period = () => window.page.$eval('.period', (element) => element.textContent);
  const fitted = await period();
  await window.click('button[aria-label="Zoom in"]');
  await window.waitUntil('another period', async () => (await period()) !== fitted);
  await window.click('.tabs a', 'Files');
  await window.waitFor('.changed-file', 'count.py');
  await window.click('.changed-file .opener', 'Count the pears');
  await window.waitFor('.child', 'Count the pears');
});

firefoxTest('usage has a chart, and a search opens at its hit', async ({ home, open }) => {
  finishedSession(home);
  const window = await open('#/usage');
  await window.waitFor('.usage-totals', '6.0K');
  await window.waitFor('.chart-bar');
  await window.click('.pages a', 'Search');
  await (await window.waitFor('#search-text')).type('blight');
  await window.click('.hit', 'fire blight');
  await window.waitFor('.prose', 'One tree has fire blight.');
});
