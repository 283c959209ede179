// Tests that the JavaScript client of release 0.1, which is kept in `tests/release-0.1/client`, works with today's host.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { after, test } from 'node:test';
import { connect, findAgent, HostError } from '../release-0.1/client/index.js';
import { startHost } from './support/host.js';
import { newSession, scratchFolder } from './support/transcripts.js';

const home = scratchFolder();
const root = newSession(home, 'Survey the orchard');
const launch = root.launch('Count the pears');
const child = root.child(launch);
child.say('Counting.');
const host = await startHost(process.env.OFFSHOOT, home);
after(() => host.stop());
const client = connect({ url: host.url });

async function until(store, condition) {
  while (!condition()) await once(store, 'change');
}

test('each route answers', { timeout: 120_000 }, async () => {
  const [row] = (await client.sessions({ q: 'orchard', limit: 5, offset: 0 })).sessions;
  assert.equal(row.id, root.id);
  const { agents } = await client.session(row.id);
  assert.equal(agents[1].title, 'Count the pears');
  const { blocks } = await client.blocks(row.id, agents[1].id, { start: 0, limit: 10 });
  assert.ok(blocks.some((block) => block.text === 'Counting.'));
  assert.equal((await client.launch(row.id, agents[0].id, launch.id)).index, 1);
  assert.deepEqual((await client.teams()).teams, []);
  assert.equal((await client.catalog()).strings['status.running'], 'Running');
  await assert.rejects(client.session('nobody'), HostError);
});

test('a subscription and a watch follow the session as it grows', { timeout: 120_000 }, async (t) => {
  const store = client.subscribe(root.id);
  t.after(() => store.close());
  await until(store, () => store.session?.agents.length === 2);
  const childId = store.session.agents[1].id;
  const conversation = store.conversation(root.id);
  await until(store, () => conversation.count() === 2);
  await new Promise((resolve) => {
    const watch = client.watch(resolve);
    t.after(() => watch.close());
  });

  root.collect(launch, child, 'Forty.');
  root.finish('There are forty.');
  await until(store, () => findAgent(store.session, childId).status === 'completed');
  await until(store, () => conversation.at(2)?.text === 'There are forty.');
  assert.equal(conversation.at(1).status, 'completed');
  assert.equal(findAgent(store.session, childId).report, 'Forty.');
});
