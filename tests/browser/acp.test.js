// Tests of `offshoot-client/acp` in Node: the reducer as WebAssembly.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { openAcp, resolveTarget } from '../../shell/web/client/src/acp.js';
import { SessionStore } from '../../shell/web/client/src/index.js';
import { messagesOf } from './support/messages.js';
import { inCheckout } from './support/project.js';
import { scratchFolder } from './support/transcripts.js';

const chat = messagesOf('chat');
const output = [{ type: 'content', content: { type: 'text', text: 'Forty pears' } }];

/** A turn in which a child reads a file. */
const TURN = [
  chat.text('Delegating.'),
  chat.launch('count', 'Count the pears'),
  chat.ready('count'),
  chat.text('Look', 'count'),
  chat.text('ing.', 'count'),
  chat.call('read', { title: 'Read', kind: 'read', rawInput: { path: 'pears.txt' } }, 'count'),
  chat.updateCall('read', { status: 'completed', content: output }, 'count'),
  chat.updateCall('count', { status: 'completed', content: output }),
];

async function connectionWith(messages, options) {
  const acp = await openAcp(options);
  for (const message of messages) acp.push('agent', message, null);
  return acp;
}

const texts = (agent) => agent.blocks.flatMap((block) => block.text ?? []);

test('each state equals that of a new reducer, and the last one equals that of the binary', async () => {
  const acp = await openAcp();
  for (const [index, message] of TURN.entries()) {
    acp.push('agent', message, null);
    const fresh = await connectionWith(TURN.slice(0, index + 1));
    assert.deepEqual(acp.store('chat').session, fresh.store('chat').session);
  }
  const home = scratchFolder();
  writeFileSync(join(home, 'log.jsonl'), TURN.map((message) => `${JSON.stringify(message)}\n`).join(''));
  const shown = execFileSync(process.env.OFFSHOOT, ['show', '--json', 'log.jsonl'], { cwd: home, env: { HOME: home } });
  const child = (session) => session.agents[1];
  assert.deepEqual(child(acp.store('chat').session), child(JSON.parse(shown)));
  assert.deepEqual(texts(child(acp.store('chat').session)), ['Looking.']);
});

test('a message can be an object, text, bytes or a batch, with a BOM or a line ending', async () => {
  const { session } = (await connectionWith(TURN)).store('chat');
  const bytes = (message) => new TextEncoder().encode(JSON.stringify(message));
  const forms = [
    TURN.map((message) => JSON.stringify(message, null, 2)),
    TURN.flatMap((message) => [`\uFEFF${JSON.stringify(message)}\r\n`, '\n']),
    TURN.map(bytes),
    TURN.map((message) => bytes(message).buffer),
    [TURN],
  ];
  for (const messages of forms) assert.deepEqual((await connectionWith(messages)).store('chat').session, session);
});

test('a child can be opened only once it is ready, and then for good', async () => {
  const acp = await connectionWith(TURN.slice(0, 2));
  const resolve = () => resolveTarget(acp.store('chat').session, { parentId: 'chat', toolCallId: 'count' });
  assert.deepEqual([resolve().agent, resolve().detail.label], [undefined, 'Creating…']);
  acp.push('agent', chat.ready('count'));
  acp.push('agent', chat.updateCall('count', { _meta: { subagentSessionReady: false } }));
  assert.equal(resolve().agent.title, 'Count the pears');
});

test('labels are in the language that was asked for, or in strings of your own', async () => {
  const label = async (options) => {
    const { session } = (await connectionWith(TURN.slice(0, 2), options)).store('chat');
    return resolveTarget(session, { parentId: 'chat', toolCallId: 'count' }).detail.label;
  };
  const chinese = JSON.parse(readFileSync(inCheckout('sdk/locales/zh-CN/core.json')));
  assert.equal(await label({ lang: 'zh-CN' }), chinese['detail.creating']);
  assert.equal(await label({ lang: 'fr' }), 'Creating…');
  assert.equal(await label({ catalog: { language: 'de', strings: { 'detail.creating': 'Kommt…' } } }), 'Kommt…');
});

test('the safe and compact stores follow the session, each without its part', async () => {
  const acp = await openAcp();
  const projections = [{}, { safe: true }, { compact: true }, { safe: true, compact: true }];
  for (const message of TURN) {
    acp.push('agent', message, null);
    for (const projection of projections) assert.ok(acp.store('chat', projection).session);
  }
  const fresh = await connectionWith(TURN);
  const sessions = projections.map((projection) => acp.store('chat', projection).session);
  assert.deepEqual(
    sessions,
    projections.map((projection) => fresh.store('chat', projection).session),
  );
  const parts = sessions.map(({ agents: [root, child] }) => [root.blocks[1].output, child.blocks?.length]);
  assert.deepEqual(parts, [
    ['Forty pears', 2],
    [undefined, 2],
    ['Forty pears', undefined],
    [undefined, undefined],
  ]);
  const tree = (await connectionWith(TURN, { scope: 'tree' })).store('chat').session;
  assert.deepEqual(
    tree.agents.map((agent) => agent.blocks),
    [undefined, undefined],
  );
});

test('a bad message gives a diagnostic, and the next one is read', async () => {
  const cyclic = {};
  cyclic.self = cyclic;
  const bad = [
    'Starting the agent…',
    '{"method":"session/update","params":{"sessionId":"chat","upd',
    { method: 'session/update', params: { sessionId: 'chat', update: 7 } },
    '['.repeat(200_000),
    `${'{"params":'.repeat(100_000)}1${'}'.repeat(100_000)}`,
    'x'.repeat(33 * 1024 * 1024),
    new Uint8Array([0xff, 0xfe, 0]),
    cyclic,
    undefined,
    null,
    12n,
  ];
  for (const [index, message] of bad.entries()) {
    const store = (await connectionWith([chat.text('Before.'), message, chat.text(' After.')])).store('chat');
    assert.deepEqual([texts(store.session.agents[0]), store.state], [['Before. After.'], 'live'], `message ${index}`);
    assert.equal(store.session.diagnostics.length, 1, `message ${index}`);
  }
});

test('deeply nested tool input and half a character cost nothing around them', async () => {
  const deep = JSON.stringify(chat.call('deep', { title: 'Deep', rawInput: 'INPUT' }));
  const nested = `${'['.repeat(100_000)}${']'.repeat(100_000)}`;
  const acp = await connectionWith([deep.replace('"INPUT"', nested), chat.text('a\ud83d')]);
  const [call, reply] = acp.store('chat').session.agents[0].blocks;
  assert.deepEqual([call.title, call.rawInput, reply.text], ['Deep', undefined, 'a\uFFFD']);
});

test('a chain of a thousand children does not exhaust the stack', async () => {
  const launches = Array.from({ length: 1000 }, (_, level) => {
    const fields = { _meta: { toolName: 'agent', subagentSessionReady: true } };
    return chat.call(`level${level}`, fields, level ? `level${level - 1}` : undefined);
  });
  const { session, state } = (await connectionWith(launches)).store('chat');
  assert.deepEqual([session.agents.length, state], [1001, 'live']);
});

test('each session has its own store, and a freed one is gone until the client uses it again', async () => {
  const other = messagesOf('other');
  const acp = await connectionWith([chat.text('One'), other.text('Two')]);
  const store = acp.store('chat');
  const lists = [];
  acp.addEventListener('change', () => lists.push(acp.sessionIds));
  acp.free('chat');
  acp.push('agent', chat.text(' late'));
  assert.deepEqual([store.state, texts(store.session.agents[0])], ['closed', ['One']]);
  assert.deepEqual(texts(acp.store('other').session.agents[0]), ['Two']);
  acp.push('client', chat.prompt('Again'));
  assert.deepEqual(lists, [['other'], ['other', 'chat']]);
  assert.deepEqual(texts(acp.store('chat').session.agents[0]), ['Again']);
});

test('the memory of a freed session is used again', async (t) => {
  const Instance = t.mock.method(WebAssembly, 'Instance');
  const acp = await openAcp();
  const { memory } = Instance.mock.calls[0].result.exports;
  const sizes = Array.from({ length: 40 }, (_, index) => {
    acp.push('agent', messagesOf(`s${index}`).text('x'.repeat(1_000_000)));
    assert.ok(acp.store(`s${index}`).session);
    acp.free(`s${index}`);
    return memory.buffer.byteLength;
  });
  assert.ok(sizes.at(-1) < sizes[2] + 3_000_000, `the memory grew: ${sizes}`);
});

test("a child's session is not listed, even if it spoke before it was announced", async () => {
  const announcement = chat.update({ sessionUpdate: 'subagent_update', sessionId: 'kid', title: 'Help' });
  const acp = await connectionWith([chat.text('Hello'), messagesOf('kid').text('Early'), announcement]);
  assert.deepEqual(acp.sessionIds, ['chat']);
  assert.deepEqual(texts(acp.store('chat').session.agents[1]), ['Early']);
});

test('updates that name no session belong to the first session that is named', async () => {
  const acp = await connectionWith([chat.text('One').params.update, chat.text(' two')]);
  assert.deepEqual([acp.sessionIds, texts(acp.store('chat').session.agents[0])], [['chat'], ['One two']]);
});

test("a lost transport changes only the state, and the agent's exit ends its work", async () => {
  const acp = await openAcp();
  acp.push('client', chat.prompt('Go'));
  acp.push('agent', chat.permission(1, { toolCallId: 'rm', title: 'rm pears' }));
  const store = acp.store('chat');
  const root = () => store.session.agents[0];
  acp.setState('reconnecting');
  assert.deepEqual([store.state, root().status], ['reconnecting', 'waiting']);
  acp.close();
  assert.deepEqual([store.state, root().status, root().pendingPermissions], ['closed', 'lost', undefined]);
});

test('patches keep a store elsewhere equal, from whenever it starts to listen', async () => {
  const acp = await connectionWith(TURN.slice(0, 3));
  const copy = new SessionStore();
  const stop = acp.store('chat').onPatches((patches) => structuredClone(patches).forEach((patch) => copy.apply(patch)));
  for (const message of TURN.slice(3)) acp.push('agent', message);
  const { session } = copy;
  assert.deepEqual(session, acp.store('chat').session);
  stop();
  acp.push('agent', chat.text('More'));
  assert.equal(copy.session, session);
});

test('a listener that pushes or throws does not disturb another', async (t) => {
  const report = t.mock.method(globalThis, 'queueMicrotask', () => {});
  const acp = await connectionWith([chat.text('0')]);
  const store = acp.store('chat');
  const actions = [() => {}, () => acp.push('agent', chat.text('2')), () => assert.fail('on purpose')];
  store.onPatches(() => actions.shift()?.());
  const copy = new SessionStore();
  store.onPatches((patches) => patches.forEach((patch) => copy.apply(patch)));
  for (const text of ['1', '3']) acp.push('agent', chat.text(text));
  assert.deepEqual(texts(copy.session.agents[0]), ['0123']);
  assert.throws(report.mock.calls[0].arguments[0], /on purpose/);
});

test('after the exit of the agent, only the sessions that a new one loads are live', async () => {
  const acp = await connectionWith([chat.text('One'), messagesOf('other').text('Two')]);
  const stores = ['chat', 'other', 'unborn'].map((id) => acp.store(id));
  const states = () => stores.map((store) => store.state);
  acp.setState('reconnecting');
  acp.close();
  assert.deepEqual(states(), ['closed', 'closed', 'closed']);
  acp.push('client', chat.request(1, 'session/load', { cwd: '/' }));
  acp.push('agent', chat.text('One'));
  acp.push('agent', { id: 1, result: {} });
  assert.deepEqual([states().slice(0, 2), texts(stores[0].session.agents[0])], [['live', 'closed'], ['One']]);
});

test('a large image is kept out of the session, and the store gives it', async () => {
  const bytes = Buffer.alloc(100_000, 7);
  const content = { type: 'image', mimeType: 'image/png', data: bytes.toString('base64') };
  const store = (await connectionWith([chat.update({ sessionUpdate: 'agent_message_chunk', content })])).store('chat');
  const [{ data, dataId }] = store.session.agents[0].blocks[0].attachments;
  const blob = await store.attachment(dataId);
  assert.deepEqual([data, blob.type, Buffer.from(await blob.arrayBuffer())], [undefined, 'image/png', bytes]);
  await assert.rejects(store.attachment('other'), /no attachment/);
});

test('a mistake of the app is an error that says what to do', async () => {
  const acp = await openAcp({ wasm: readFileSync(inCheckout('shell/web/client/wasm/reducer.wasm')) });
  await openAcp({ wasm: inCheckout('shell/web/client/wasm/reducer.wasm') });
  assert.throws(() => acp.push(chat.text('No sender')), /'agent' or 'client'/);
  assert.throws(() => acp.store(acp.sessionIds[0]), /sessionIds still empty/);
  await assert.rejects(openAcp({ scope: 'all' }), /full, conversation, tree/);
  await assert.rejects(openAcp({ wasm: new URL('missing.wasm', import.meta.url) }), /the option 'wasm'/);
});
