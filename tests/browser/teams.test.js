// A browser test of the list of teams and of a team's page.

import { join } from 'node:path';
import { assertAccessible, childPane, pageTest, waitForText } from './support/shell.js';
import { newSession, writeJson, writeQwenSession } from './support/transcripts.js';

pageTest('a team is a card that opens on members, tasks and messages, all live', async ({ home, page, open }) => {
  await open('#/teams');
  await waitForText(page.getByRole('main'), 'No teams yet');

  const root = newSession(home, 'Bring in the harvest');
  const member = (name, agentType) => ({ agentId: `${name}@harvest`, name, agentType, model: 'small-1' });
  const members = [member('team-lead', 'team-lead'), member('ida', 'picker')];
  const config = {
    name: 'harvest',
    description: 'Pick and press',
    leadAgentId: 'team-lead@harvest',
    leadSessionId: root.id,
  };
  writeJson(join(home, '.claude/teams/harvest/config.json'), { ...config, members });
  const task = (id, fields) =>
    writeJson(join(home, `.claude/tasks/harvest/${id}.json`), { id, blocks: [], blockedBy: [], ...fields });
  task('1', { subject: 'Pick', status: 'in_progress', owner: 'ida' });
  task('2', { subject: 'Press', status: 'pending', blockedBy: ['1'] });
  const launch = root.launch('Pick the pears', { name: 'ida', team_name: 'harvest', subagent_type: 'picker' });
  const sidecar = { agentType: 'ida', name: 'ida', teamName: 'harvest', spawnedAgentType: 'picker' };
  const ida = root.child(launch, { ...sidecar, taskKind: 'in_process_teammate' });
  const result = {
    status: 'teammate_spawned',
    agentId: ida.id,
    agent_id: 'ida@harvest',
    name: 'ida',
    team_name: 'harvest',
  };
  root.answer(launch, 'Spawned.', { result });

  const teamCard = page.getByRole('link', { name: /harvest.*Pick and press/ });
  await waitForText(teamCard, /2 of 2 members active.*1 task in progress.*0 of 2 done/);
  // A newer session of another harness has the lead's id, and the card must not open that one.
  writeQwenSession(home, root.id, 'Mend the gate');
  await waitForText(page.getByRole('link', { name: 'Mend the gate' }));
  await assertAccessible(page);
  await teamCard.click();
  await waitForText(page.locator('[data-status=in_progress]'), /#1 Pick.*ida/);
  await waitForText(page.locator('[data-status=pending]'), /#2 Press.*Blocked by #1/);

  task('1', { subject: 'Pick', status: 'completed', owner: 'ida' });
  ida.answer(ida.call('SendMessage', { to: 'team-lead', message: 'The <b>baskets</b> are full.' }), 'Sent.');
  await waitForText(page.locator('[data-status=completed]'), '#1 Pick');
  await waitForText(page.locator('[data-status=pending]'), 'After #1');
  await page.locator('[role=progressbar][aria-valuenow="1"][aria-valuemax="2"]').waitFor();
  await waitForText(page.locator('.messages'), /ida → team-lead.*The <b>baskets<\/b> are full/);

  await page.getByRole('button', { name: /ida.*picker.*small-1.*Running/ }).click();
  await waitForText(childPane(page), 'Please: Pick the pears');
  await assertAccessible(page);
});
