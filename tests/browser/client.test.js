// Tests that run in Node without a browser: patches, the block cache, the HTTP client and the timeline's scale.

import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { isDeepStrictEqual } from 'node:util';
import { applyPatch, connect, PatchError } from '../../shell/web/client/src/index.js';
import { BlockCache } from '../../shell/web/client/src/block-cache.js';
import { TimeScale } from '../../shell/web/app/timeline/scale.js';
import { startHost } from './support/host.js';
import { newSession, scratchFolder } from './support/transcripts.js';

const reply = (text) => ({ kind: 'assistant', text });
const agentPatch = (id, parentId, order) => ({ seq: 2, type: 'agent', agent: { id, parentId, order } });
const start = () => ({ agents: [{ id: 'root', order: 0, blocks: [reply('a')] }], teams: [] });
const nextTick = () => new Promise(setImmediate);

test('patches keep tree order and blocks, and leave the earlier session alone', () => {
  const before = start();
  const patches = [
    agentPatch('late', 'first', 0),
    agentPatch('second', 'root', 1),
    agentPatch('first', 'root', 0),
    agentPatch('root', undefined, 0),
    { seq: 3, type: 'text', agentId: 'root', index: 0, append: 'b' },
    { seq: 4, type: 'block', agentId: 'first', index: 7, block: reply('not held') },
  ];
  const after = patches.reduce(applyPatch, before);
  assert.deepEqual(
    after.agents.map(({ id }) => id),
    ['root', 'first', 'late', 'second'],
  );
  assert.deepEqual(after.agents[0].blocks, [reply('ab')]);
  assert.deepEqual(before, start());
  assert.equal(applyPatch(after, { seq: 5, type: 'fromTheFuture' }), after);
});

test('a patch that does not fit is refused', () => {
  assert.throws(() => applyPatch(undefined, agentPatch('a', 'root', 0)), PatchError);
  for (const patch of [
    { type: 'block', index: 2 },
    { type: 'text', index: 1 },
    { type: 'text', index: 0, agentId: 'x' },
  ]) {
    assert.throws(() => applyPatch(start(), { seq: 2, agentId: 'root', ...patch }), PatchError);
  }
});

test('the patches of `watch --json` add up to `show --json`', { timeout: 120_000 }, async (t) => {
  const home = scratchFolder();
  const env = { HOME: home, USERPROFILE: home };
  const root = newSession(home, 'Survey the orchard');
  const watch = spawn(process.env.OFFSHOOT, ['watch', '--json', root.id], { env });
  t.after(() => watch.kill());
  let session, expected;
  for await (const line of createInterface(watch.stdout)) {
    session = applyPatch(session, JSON.parse(line));
    if (!expected) {
      const launches = [root.launch('Count the pears'), root.launch('Count the plums')];
      for (const launch of launches.reverse()) root.collect(launch, root.child(launch), 'Forty.');
      root.finish('Eighty.');
      expected = JSON.parse(execFileSync(process.env.OFFSHOOT, ['show', '--json', root.id], { env }));
    }
    if (isDeepStrictEqual(session, expected)) break;
  }
  assert.deepEqual(session, expected);
});

test('a page and the patches that cross it count each change once', async () => {
  const answers = [];
  const cache = new BlockCache(
    () => new Promise((answer) => answers.push(answer)),
    () => {},
  );
  cache.want(0, 2);
  cache.apply({ seq: 5, type: 'text', index: 0, append: 'b' });
  cache.apply({ seq: 6, type: 'text', index: 0, append: 'c' });
  cache.apply({ seq: 7, type: 'block', index: 1, block: reply('x') });
  answers[0]({ start: 0, total: 1, seq: 5, blocks: [reply('ab')] });
  await nextTick();
  assert.deepEqual([cache.total, cache.at(0), cache.at(1)], [2, reply('abc'), reply('x')]);

  cache.reset();
  cache.reset();
  answers[2]({ start: 0, total: 1, seq: 2, blocks: [reply('new')] });
  answers[1]({ start: 0, total: 9, seq: 8, blocks: [reply('void')] });
  await nextTick();
  cache.apply({ seq: 2, type: 'text', index: 0, append: 'w' });
  assert.deepEqual([cache.total, cache.at(0)], [1, reply('new')]);
});

test('a conversation that grows by patches alone keeps only the blocks near the view and the end', async () => {
  const count = 30_000;
  for (const followsEnd of [true, false]) {
    const cache = new BlockCache(
      async () => ({ start: 0, total: 0, seq: 0, blocks: [] }),
      () => {},
    );
    cache.want(0, 0);
    await nextTick();
    for (let index = 0; index < count; index++) {
      cache.apply({ seq: index + 1, type: 'block', index, block: reply(`${index}`) });
      if (followsEnd) cache.want(Math.max(0, index - 20), index + 1);
    }
    const kept = Array.from({ length: count }, (_, index) => cache.at(index)).filter(Boolean);
    assert.ok(kept.length < count / 3, `${kept.length} blocks are kept`);
    assert.deepEqual(cache.at(count - 1), reply(`${count - 1}`));
    assert.deepEqual(cache.at(0), followsEnd ? undefined : reply('0'));
  }
});

test('the client runs in Node', { timeout: 120_000 }, async (t) => {
  const home = scratchFolder();
  const root = newSession(home, 'Survey the orchard');
  const launch = root.launch('Count the pears');
  const host = await startHost(process.env.OFFSHOOT, home);
  t.after(host.stop);
  const client = connect({ url: host.url, lang: 'zh-CN' });
  assert.equal((await client.launch(root.id, root.id, launch.id)).detail.label, '创建中');
  assert.equal((await client.blocks(root.id, root.id, { start: 0, limit: 1 })).blocks[0].text, 'Survey the orchard');
  await assert.rejects(client.session('nothing'), { name: 'HostError', status: 404, code: 'notFound' });
  const live = client.subscribe(root.id);
  t.after(() => live.close());
  const child = root.child(launch);
  await new Promise((done) => live.addEventListener('change', () => live.session?.agents.length === 2 && done()));
  assert.equal(live.session.agents[1].id, child.id);
});

test('a subscription shows no state between the end of a launch and the arrival of its child', (t) => {
  t.mock.timers.enable({ apis: ['setTimeout'] });
  // It is closed before it would connect.
  const live = connect({ url: 'http://127.0.0.1/' }).subscribe('orchard');
  try {
    const shown = [];
    const callsOf = ({ toolCallId, launches }) => toolCallId ?? launches.map((launch) => `${launch.toolCallId}?`);
    live.addEventListener('change', () => shown.push(live.session.agents.flatMap(callsOf).join(' ')));
    const root = { id: 'root', order: 0, launches: ['a', 'b', 'c', 'd'].map((toolCallId) => ({ toolCallId })) };
    const removal = { type: 'agentUpdate', agent: root, launches: [{ start: 0, remove: 1, insert: [] }] };
    const child = (id, order) => ({ type: 'agent', agent: { id, parentId: 'root', toolCallId: id, order } });
    const patches = [
      { type: 'snapshot', session: { agents: [root], teams: [] } },
      removal,
      child('a', 0),
      // A host of release 0.1 sends the whole parent again.
      { type: 'agent', agent: { ...root, launches: root.launches.slice(2) } },
      child('b', 1),
      removal,
      { type: 'diagnostic', diagnostics: [] },
      removal,
    ];
    for (const [seq, patch] of patches.entries()) live.apply({ seq, ...patch });
    assert.deepEqual(shown.splice(0), ['a? b? c? d?', 'b? c? d? a', 'c? d? a b', 'd? a b']);
    t.mock.timers.tick(1000);
    assert.deepEqual(shown, ['a b']);
  } finally {
    live.close();
  }
});

test('the timeline shortens a long pause and keeps the rest in proportion', () => {
  const minute = 60_000;
  const day = 86_400_000;
  const scale = new TimeScale(
    [0, day + minute],
    [
      [0, 2 * minute],
      [minute, 2 * minute],
      [day, day + minute],
    ],
  );
  const places = [0, minute, 2 * minute, day, day + minute].map((at) => scale.positionOf(at));
  assert.deepEqual(places, [0, 0.3125, 0.625, 0.6875, 1]);
  assert.deepEqual(scale.pauses(), [[0.625, 0.6875]]);
  assert.equal(scale.timeAt(0.3125), minute);
});
