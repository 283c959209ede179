// Browser tests of teams that change, rest or end, and of teammates outside their team's page.

import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { ageHome } from './support/history.js';
import { assertAccessible, childPane, pageTest, tab, waitForHidden, waitForText } from './support/shell.js';
import { newSession, writeJson } from './support/transcripts.js';

/** Writes a session that leads the team `harvest`, whose teammate is `ida`. */
function newTeam(home) {
  const root = newSession(home, 'Bring in the harvest');
  const config = { leadAgentId: 'team-lead@harvest', leadSessionId: root.id, members: [{ name: 'ida' }] };
  writeJson(join(home, '.claude/teams/harvest/config.json'), config);
  const launch = root.launch('Pick the pears', { name: 'ida', team_name: 'harvest' });
  const ida = root.child(launch, { name: 'ida', teamName: 'harvest', taskKind: 'in_process_teammate' });
  const result = { status: 'teammate_spawned', agentId: ida.id, name: 'ida', team_name: 'harvest' };
  root.answer(launch, 'Spawned.', { result });
  const taskFile = (id) => join(home, `.claude/tasks/harvest/${id}.json`);
  const writeTask = (id, fields) => writeJson(taskFile(id), { id, status: 'pending', ...fields });
  const createTask = (id, fields) => {
    writeTask(id, fields);
    root.answer(root.call('TaskCreate', fields), 'Created.', { result: { task: { id } } });
  };
  const updateTask = (taskId, status) => root.answer(root.call('TaskUpdate', { taskId, status }), 'Updated.');
  return { root, ida, taskFile, writeTask, createTask, updateTask };
}

pageTest('a deleted task leaves the board, and one that was cleaned up stays', async ({ home, page, open }) => {
  const { root, taskFile, createTask, updateTask } = newTeam(home);
  createTask('1', { subject: 'Pick' });
  createTask('2', { subject: 'Press' });
  await open(`#/team/${root.id}/harvest`);
  await waitForText(page.locator('.task'), 'Press');
  rmSync(taskFile('2'));
  updateTask('2', 'deleted');
  await waitForHidden(page.locator('.task', { hasText: 'Press' }));

  updateTask('1', 'completed');
  rmSync(taskFile('1'));
  await waitForText(page.locator('[data-status=completed]'), 'Pick');
  assert.equal(await page.locator('.task').count(), 1);
});

pageTest("a quiet team's card follows its files", async ({ home, page, open }) => {
  const { root, ida, writeTask } = newTeam(home);
  writeTask('1', { subject: 'Pick' });
  ida.finish('Picked.');
  root.finish('Done.');
  ageHome(home, 48);
  await open('#/teams');
  await waitForText(page.locator('.card'), '0 of 1 done');
  writeTask('1', { subject: 'Pick', status: 'completed' });
  writeTask('2', { subject: 'Press' });
  await waitForText(page.locator('.card'), '1 of 2 done');
});

pageTest('an ended team is listed behind many newer sessions', async ({ home, page, open }) => {
  newTeam(home).createTask('1', { subject: 'Pick' });
  for (const folder of ['teams', 'tasks']) rmSync(join(home, '.claude', folder), { recursive: true });
  ageHome(home, 30 * 24);
  for (let count = 0; count < 45; count++) newSession(home, `Mend gate ${count}`).finish('Mended.');
  await open('#/teams');
  await page.getByRole('link', { name: /harvest.*Ended/ }).click();
  await waitForText(page.locator('.task'), 'Pick');
});

pageTest("a team's messages are Markdown, also when its session is gone", async ({ home, page, open }) => {
  const { root } = newTeam(home);
  writeJson(join(home, '.claude/teams/adrift/config.json'), { leadSessionId: 'gone', members: [{ name: 'bo' }] });
  for (const team of ['harvest', 'adrift'])
    writeJson(join(home, `.claude/teams/${team}/inboxes/bo.json`), [{ from: 'ida', text: `All **${team}**.` }]);
  const host = await open(`#/team/${root.id}/harvest`);
  await waitForText(page.locator('.messages strong'), 'harvest');
  await page.goto(`${host.url}#/teams/adrift`);
  await waitForText(page.locator('.messages strong'), 'adrift');
});

pageTest('a teammate has its name in every view', async ({ home, page, open }) => {
  const { root } = newTeam(home);
  const name = 'ida · Pick the pears';
  await open('#/');
  await waitForText(page.locator('.work-card'), name);
  await page.locator('.sidebar').getByRole('button', { name }).click();
  await waitForText(childPane(page, name));
  await page.goto(page.url().replace(/#.*/, `#/session/${root.id}`));
  await waitForText(page.locator('.launch'), name);
  await page.getByRole('button', { name: '1 subagent' }).click();
  await waitForText(page.locator('offshoot-tree'), name);
  await page.keyboard.press('Escape');
  await tab(page, 'Subagents');
  await waitForText(page.locator('shell-panel'), name);
  await tab(page, 'Timeline');
  await waitForText(page.locator('shell-timeline'), name);
});

pageTest("a task's description can be read whole by keyboard", async ({ home, page, open }) => {
  const { root, createTask } = newTeam(home);
  createTask('1', { subject: 'Pick', description: 'Lift each pear and turn it. '.repeat(20) });
  createTask('2', { subject: 'Press', description: 'Wash.\nGrind.\nPress.' });
  await open(`#/team/${root.id}/harvest`);
  await waitForText(page.locator('.task'), 'Grind');
  const areCut = () =>
    page.locator('.task .description').evaluateAll((all) => all.map((text) => text.scrollHeight > text.clientHeight));
  assert.deepEqual(await areCut(), [true, false]);
  await assertAccessible(page);
  await page.locator('.task summary').press('Enter');
  await page.getByText('Show less').waitFor();
  assert.deepEqual(await areCut(), [false, false]);
});
