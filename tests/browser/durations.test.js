// Browser tests that durations are true to the transcript, and the same as those of `offshoot tree`.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { card, childPane, pageTest, tab, waitForText } from './support/shell.js';
import { bars, lane, TimedSession } from './support/timed.js';

const IN_UTC = { timezoneId: 'UTC' };

for (const [lang, locale] of [
  ['en', 'en-US'],
  ['zh-CN', 'zh-CN'],
]) {
  pageTest(
    `every view has the durations of the tree, in ${lang}`,
    async ({ home, page, open }) => {
      const children = { Pears: [1, 33.82], Plums: [40, 99.6], Figs: [100, 186.543], Limes: [200, 3799.9] };
      const session = new TimedSession(home).turns([0]);
      for (const [title, turn] of Object.entries(children)) session.launched(title, turn);
      session.finish(undefined, 3800);
      const env = { HOME: home, USERPROFILE: home };
      const tree = execFileSync(process.env.OFFSHOOT, ['tree', session.id, '--lang', lang], { env, encoding: 'utf8' });
      const durations = Object.keys(children).map((title) => {
        const cells = tree.split('\n').find((line) => line.includes(title));
        return [title, cells.split(/ {2,}/).find((cell) => /^\d+[sm秒分]/.test(cell))];
      });
      if (lang === 'en')
        assert.deepEqual(
          durations.map(([, duration]) => duration),
          ['32s', '59s', '1m 26s', '59m 59s'],
        );

      const host = await open();
      for (const [title, duration] of durations) {
        await waitForText(card(page, title), duration);
        await card(page, title).click();
        await waitForText(page.locator('.child .footer'), duration);
      }
      await page.locator('#menu-button').click();
      for (const [title, duration] of durations)
        await waitForText(page.getByRole('treeitem', { name: title }), duration);
      await page.keyboard.press('Escape');
      for (const part of ['subagents', 'timeline']) {
        await page.goto(`${new URL(host.url).origin}/#/session/${session.id}/${part}`);
        const rows = page.locator(part === 'timeline' ? 'shell-timeline .row' : 'shell-panel .row');
        for (const [title, duration] of durations) await waitForText(rows.filter({ hasText: title }), duration);
      }
    },
    { locale },
  );
}

pageTest(
  "a compaction begins at its prompt, and not at the main agent's reminders in its file",
  async ({ home, page, open }) => {
    const session = new TimedSession(home).turns([0, 1400]).child('Count the pears', [600, 686.5]);
    session.prompt('acompact-1f', 33, '<system-reminder>Lint it</system-reminder>', { isMeta: true });
    session.prompt('acompact-1f', 1200, 'Sum up').finish('acompact-1f', 1286.5);
    await open(session.timeline);
    const [[compaction], [child]] = [await bars(page, 'Housekeeping'), await bars(page, 'Count the pears')];
    assert.ok(Math.abs(compaction.width - child.width) < 0.1);
    assert.ok(compaction.y > child.y);
    await lane(page, 'Housekeeping').locator('.bar').click();
    await waitForText(page.locator('.bar-details'), /09:20:00 – 09:21:26.*1m 26s/);
  },
  IN_UTC,
);

pageTest(
  'a child that is woken an hour later has a bar for each turn, and none for the hour',
  async ({ home, page, open }) => {
    const session = new TimedSession(home).turns([0, 3800]).child('Count the pears', [60, 120], [3720, 3750]);
    await open(session.timeline);
    const [[root], [first, second, third]] = [await bars(page, 'Main agent'), await bars(page, 'Count the pears')];
    const seconds = (x) => Math.round(((x - root.left) / root.width) * 3800);
    assert.deepEqual([first.left, first.right, second.left, second.right].map(seconds), [60, 120, 3720, 3750]);
    assert.equal(third, undefined);
    await page.mouse.click(second.x, second.y);
    await waitForText(page.locator('.bar-details'), /Turn 2 of 2.*Finished.*10:02:00 – 10:02:30 · 30s.*1m 30s · 2\.4K/);
    await page.getByRole('button', { name: 'Open', exact: true }).click();
    await waitForText(childPane(page).locator('.footer'), '1m 30s');
    await tab(page, 'Subagents');
    await waitForText(page.locator('shell-panel .row'), '1m 30s');
  },
  IN_UTC,
);
