// Browser tests of sorting and filtering in the Subagents tab.

import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { assertAccessible, childPane, pageTest, waitForFocus, waitForText } from './support/shell.js';
import { newSession } from './support/transcripts.js';

/** Apples has the most tokens and no price. Plums costs more than Pears, and is at work for ten minutes already. */
function harvest(home) {
  const root = newSession(home, 'Bring in the harvest');
  const rewrite = ({ path }, change) => writeFileSync(path, change(readFileSync(path, 'utf8')));
  const priced = (text) => text.replaceAll('small-1', 'claude-sonnet-4-5');
  const launches = ['Pears', 'Apples'].map((name) => root.launch(name));
  const [pears, apples] = launches.map((launch) => root.child(launch));
  const plums = apples.child(apples.launch('Plums')).say('One.').say('Two.');
  for (let step = 0; step < 9; step++) apples.say('More.');
  root.collect(launches[0], pears, 'Picked.');
  root.launch('Figs');
  rewrite(pears, priced);
  const earlier = new Date(Date.now() - 600_000).toISOString();
  rewrite(plums, (text) => priced(text).replace(/"timestamp":"[^"]+"/, `"timestamp":"${earlier}"`));
  return { root, plums, apples, launches };
}

function waitForRows(page, ...titles) {
  const shown = (wanted) => [...document.querySelectorAll('.agent .title')].map((e) => e.textContent).join() === wanted;
  return page.waitForFunction(shown, titles.join());
}

pageTest('subagents sort and filter by cost, tokens, time, status and text', async ({ home, page, open }) => {
  const { root } = harvest(home);
  await open(`#/session/${root.id}/subagents?sort=nonsense&cost=x`);
  await waitForRows(page, 'Pears', 'Apples', 'Plums', 'Figs');
  const sort = page.getByLabel('Sort by');
  await sort.selectOption('tokens');
  await waitForRows(page, 'Apples', 'Plums', 'Pears', 'Figs');
  await waitForText(page.locator('.agent', { hasText: 'Plums' }).locator('.origin'), 'Spawned by Apples');
  await sort.selectOption('status');
  await waitForRows(page, 'Apples', 'Plums', 'Figs', 'Pears');
  await sort.selectOption('cost');
  await waitForRows(page, 'Plums', 'Pears', 'Apples', 'Figs');
  await page.getByRole('button', { name: 'Ascending order' }).click();
  await waitForRows(page, 'Pears', 'Plums', 'Apples', 'Figs');
  await assertAccessible(page);

  for (const [label, least, title] of [
    ['Minimum cost', '0.01', 'Plums'],
    ['Minimum tokens', '10000', 'Apples'],
    ['Minimum duration', '300', 'Plums'],
  ]) {
    await page.getByLabel(label).selectOption(least);
    await waitForRows(page, title);
    await page.getByLabel(label).selectOption('');
    await waitForRows(page, 'Pears', 'Plums', 'Apples', 'Figs');
  }
  await page.getByRole('button', { name: '2 Running', exact: true }).click();
  await waitForRows(page, 'Plums', 'Apples');
  await page.locator('.agent .opener').first().click();
  await childPane(page, 'Plums').waitFor();
  await page.reload();
  await waitForRows(page, 'Plums', 'Apples');

  const filter = page.getByLabel('Filter subagents');
  await waitForFocus(childPane(page).locator('h2'));
  await filter.pressSequentially('explore APP');
  await waitForRows(page, 'Apples');
  await waitForText(page.locator('.shown'), '1 of 4 shown');
  await filter.pressSequentially('x');
  await page.getByRole('heading', { name: 'No subagent matches' }).waitFor();
  await assertAccessible(page);
  await page.getByRole('button', { name: 'Clear the filters' }).click();
  await waitForRows(page, 'Pears', 'Plums', 'Apples', 'Figs');
  assert.equal(await filter.inputValue(), '');
});

pageTest('live changes move no row under the pointer, and keep the focus', async ({ home, page, open }) => {
  const { root, plums } = harvest(home);
  await open(`#/session/${root.id}/subagents?sort=tokens&status=running`);
  await waitForRows(page, 'Apples', 'Plums');
  const opener = page.locator('.agent .opener', { hasText: 'Plums' });
  await opener.focus();
  await opener.hover();
  for (let step = 0; step < 18; step++) plums.say('More.');
  await waitForText(page.locator('.agent'), '24K tokens');
  await waitForRows(page, 'Apples', 'Plums');
  await page.mouse.move(0, 0);
  await waitForRows(page, 'Plums', 'Apples');
  plums.finish('Picked.');
  await waitForText(opener, 'Finished');
  await waitForFocus(opener);
  await page.getByLabel('Filter subagents').focus();
  await waitForRows(page, 'Apples');
});
