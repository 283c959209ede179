// Tests of applying patches to large sessions, and of the two versions of patches. They run in Node.

import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { BlockCache } from '../../shell/web/client/src/block-cache.js';
import { applyPatch, findAgent, PatchError, SessionStore } from '../../shell/web/client/src/index.js';
import { PersistentList } from '../../shell/web/client/src/persistent-list.js';
import { applyVersion1 } from './support/plain-patch.js';
import { newSession, scratchFolder } from './support/transcripts.js';

const range = (length, make) => Array.from({ length }, (_, index) => make(index));
const reply = (text) => ({ kind: 'assistant', text });
const call = (fields) => ({ kind: 'tool', toolCallId: 'c', status: 'pending', ...fields });

/** Returns a seeded function that gives a whole number below its argument. */
function randomNumbers(seed) {
  return (limit) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % limit;
  };
}

function largeSession(size) {
  const root = { id: 'root', order: 0, filesModified: range(size, String), launches: [], blocks: range(size, reply) };
  const children = range(size, (order) => ({ id: `a${order}`, parentId: 'root', order, blocks: [] }));
  return { agents: [root, ...children], files: [], teams: [] };
}

test('a persistent list equals an array that gets the same edits, and its earlier versions stay', () => {
  const random = randomNumbers(11);
  const versions = [{ list: PersistentList.of([]), array: [] }];
  for (let step = 0; step < 1500; step++) {
    const { list, array } = versions[random(20) ? versions.length - 1 : random(versions.length)];
    const start = random(array.length + 1);
    const remove = random(8) ? Math.min(random(2), array.length - start) : random(array.length - start + 1);
    const insert = range(random(8) ? random(3) : random(2000), (index) => step * 2000 + index);
    versions.push({ list: list.spliced(start, remove, insert), array: array.toSpliced(start, remove, ...insert) });
  }
  for (const { list, array } of versions) {
    const index = random(array.length + 1);
    assert.equal(list.at(index), array[index]);
    assert.deepEqual(list.toArray(), array);
  }
});

test('a large session changes as a plain one does, and earlier states stay as they were', () => {
  const random = randomNumbers(12);
  const states = [{ actual: largeSession(40), expected: largeSession(40) }];
  for (let step = 0; step < 300; step++) {
    const { actual, expected } = states[random(10) ? states.length - 1 : random(states.length)];
    const { blocks, ...agent } = expected.agents[random(expected.agents.length)];
    const order = 100 + random(1000) * 1000 + step;
    const patch = [
      { type: 'agent', agent: { id: `new${step}`, parentId: agent.id, order, blocks: [] } },
      { type: 'agent', agent: agent.parentId ? { ...agent, parentId: 'root', order } : agent },
      { type: 'block', agentId: agent.id, index: random(blocks.length + 1), block: reply('new') },
      { type: 'text', agentId: 'root', index: random(40), append: 'more' },
    ][random(4)];
    states.push({ actual: applyPatch(actual, patch), expected: applyVersion1(expected, patch) });
  }
  for (const { actual, expected } of states) {
    assert.deepEqual(actual, expected);
    assert.deepEqual(structuredClone({ ...actual }), expected);
  }
});

test('unchanged parts of a large session keep their identity', () => {
  const first = applyPatch(largeSession(100), { type: 'text', agentId: 'root', index: 5, append: '!' });
  const second = applyPatch(first, { type: 'agentUpdate', agent: { id: 'root', order: 0, title: 'New' } });
  const third = applyPatch(second, { type: 'diagnostic', diagnostics: [] });
  assert.equal(third.agents, second.agents);
  assert.notEqual(second.agents, first.agents);
  assert.equal(second.agents[7], first.agents[7]);
  assert.equal(second.agents[0].blocks, first.agents[0].blocks);
  assert.equal(second.agents[0].filesModified, first.agents[0].filesModified);
  assert.equal(findAgent(third, 'root'), third.agents[0]);
});

test('a store applies and reads patches without building a long array', (t) => {
  const store = new SessionStore();
  store.apply({ type: 'snapshot', session: largeSession(1000) });
  const toArray = t.mock.method(PersistentList.prototype, 'toArray');
  const conversation = store.conversation('root');
  for (let step = 0; step < 50; step++) {
    const filesModified = [{ start: 3, remove: 0, insert: ['new'] }];
    store.apply({ type: 'block', agentId: 'root', index: 1000 + step, block: reply('new') });
    store.apply({ type: 'agentUpdate', agent: { id: 'root', order: 0 }, filesModified });
    store.apply({ type: 'agent', agent: { id: `new${step}`, aliases: ['latest'], parentId: 'a3', order: step } });
    assert.deepEqual([conversation.count(), conversation.at(1000 + step)], [1001 + step, reply('new')]);
    assert.equal(findAgent(store.session, 'latest').id, `new${step}`);
  }
  assert.equal(toArray.mock.callCount(), 0);
  assert.equal(store.session.agents[0].filesModified.length, 1050);
});

test('a session and a block cache append output and keep fields alike', async () => {
  const block = call({ output: 'a', preview: { type: 'path', path: 'x' }, title: 'Old' });
  const patches = [
    { type: 'output', append: 'b' },
    { type: 'toolUpdate', block: call({ status: 'completed' }), keep: ['output', 'preview', 'launch'], append: 'c' },
  ].map((patch, step) => ({ seq: step + 2, agentId: 'root', index: 0, ...patch }));
  const expected = call({ status: 'completed', output: 'abc', preview: block.preview });
  const sessionWith = (only) => ({ agents: [{ id: 'root', blocks: [only], filesModified: [] }], teams: [] });
  assert.deepEqual(patches.reduce(applyPatch, sessionWith(block)), sessionWith(expected));

  const cache = new BlockCache(
    async () => ({ start: 0, total: 1, seq: 1, blocks: [block] }),
    () => {},
  );
  cache.want(0, 1);
  for (const patch of patches) cache.apply(patch);
  await new Promise(setImmediate);
  assert.deepEqual(cache.at(0), expected);

  const misfits = [
    ...patches,
    { type: 'agentUpdate', agent: { id: 'other' } },
    { type: 'agentProgress', agentId: 'other' },
    { type: 'agentUpdate', agent: { id: 'root' }, filesModified: [{ start: 0, remove: 1, insert: [] }] },
    { type: 'teamUpdate', team: { name: 'crew' } },
  ];
  for (const patch of misfits) assert.throws(() => applyPatch(sessionWith(reply('text')), patch), PatchError);
});

test('diffs and attachments are appended, and the end of an output is replaced', () => {
  const patched = (block, patch) => {
    const session = { agents: [{ id: 'root', blocks: [block] }] };
    return applyPatch(session, { agentId: 'root', index: 0, ...patch }).agents[0].blocks[0];
  };
  const links = range(2, (index) => ({ kind: 'link', uri: `file:///${index}` }));
  const diffs = range(2, (index) => ({ path: `${index}.rs` }));
  const before = call({ output: 'a😀]', attachments: [links[0]], preview: { type: 'diff', diffs: [diffs[0]] } });
  const update = { type: 'toolUpdate', block: call(), keep: ['output', 'attachments', 'preview'] };
  assert.deepEqual(
    patched(before, { ...update, retract: '😀]', append: 'b]', attachments: [links[1]], diffs: [diffs[1]] }),
    call({ output: 'ab]', attachments: links, preview: { type: 'diff', diffs } }),
  );
  assert.throws(() => patched(call(), { ...update, diffs }), PatchError);
  const more = { type: 'textUpdate', append: ' this', attachments: links };
  assert.deepEqual(patched(reply('See'), more), { ...reply('See this'), attachments: links });
  assert.throws(() => patched(call(), more), PatchError);
});

test('a client of release 0.1 and one that asks for version 2 see the same states', { timeout: 120_000 }, async (t) => {
  const home = scratchFolder();
  const env = { HOME: home, USERPROFILE: home };
  const root = newSession(home, 'Survey the orchard');
  const watch = (flags, apply) => {
    const child = spawn(process.env.OFFSHOOT, ['watch', '--json', ...flags, root.id], { env });
    t.after(() => child.kill());
    const client = { types: new Set() };
    createInterface(child.stdout).on('line', (line) => {
      const patch = JSON.parse(line);
      client.types.add(patch.type);
      client.session = apply(client.session, patch);
    });
    return client;
  };
  const clients = [watch([], applyVersion1), watch(['--patches', '2'], applyPatch)];
  const write = (name) => root.answer(root.call('Write', { file_path: `/work/orchard/${name}`, content: 'x' }), 'ok');
  const send = (message) =>
    root.answer(root.call('SendMessage', { to: 'ann', message }), 'ok', { result: { success: true } });
  const teammate = { status: 'teammate_spawned', name: 'ann', team_name: 'crew', agentId: 'ann@crew' };
  let launch, child, command;
  const steps = [
    () => {},
    () => range(40, (number) => write(`tree${number}`)),
    () => write('tree20a'),
    () => (command = root.call('Bash', { command: `echo ${'long '.repeat(200)}` })),
    () => root.answer(command, 'done'),
    () => (launch = root.launch('Count the pears')),
    () => (child = root.child(launch)),
    () => root.collect(launch, child, 'Forty.'),
    () => root.answer(root.launch('Help', { name: 'ann' }), 'ok', { result: teammate }),
    () => range(40, (number) => send(`Note ${number}`)),
    () => send('Last note'),
    () => root.finish('Done.'),
    () => root.prompt('Once more'),
  ];
  for (const step of steps) {
    step();
    // A transcript that has not appeared yet is a diagnostic only for a command that does not wait for it.
    const state = (session) => ({ ...session, diagnostics: [] });
    const expected = state(JSON.parse(execFileSync(process.env.OFFSHOOT, ['show', '--json', root.id], { env })));
    const agree = () => clients.every(({ session }) => isDeepStrictEqual(state(session), expected));
    for (let tries = 0; tries < 1000 && !agree(); tries++) await setTimeout(20);
    for (const { session } of clients) assert.deepEqual(state(session), expected);
  }
  const newTypes = ['agentUpdate', 'toolUpdate', 'sessionUpdate', 'teamUpdate'];
  assert.deepEqual(
    clients.map(({ types }) => newTypes.filter((type) => types.has(type))),
    [[], newTypes],
  );
});
