// Usage: node bench/apply.mjs
// Measures how long the JavaScript client takes to apply one patch to a small session and to a large one.

import { SessionStore } from '../shell/web/client/src/index.js';

const PATCHES = 2000;
const ROUNDS = 15;

const range = (length, make) => Array.from({ length }, (_, index) => make(index));
const usage = { input: 0, cacheWrite: 0, cacheRead: 0, output: 0, apiCalls: 0, certainty: 'exact' };
const reply = { kind: 'assistant', text: 'Hello' };
const message = { from: 'ann', to: 'bob', text: 'Hello' };
const team = { name: 'crew', active: true, members: [], tasks: [], messages: [] };
const insertion = (start, item) => [{ start, remove: 0, insert: [item] }];

function agent(number, fields) {
  const place = number ? { id: `agent${number}`, parentId: 'root', order: number } : { id: 'root', order: 0 };
  const labels = { kind: 'subagent', title: 'Survey', badge: 'Subagent', status: 'running', statusLabel: 'Running' };
  const counts = { messageCount: 0, toolCallCount: 0, usage, totalUsage: usage, subtree: {} };
  return { ...place, ...labels, ...counts, filesModified: [], launches: [], blocks: [reply], ...fields };
}

const session = (fields) => ({ id: 'root', agents: [agent(0)], files: [], teams: [], diagnostics: [], ...fields });
const withBlocks = (size) => session({ agents: [agent(0, { blocks: range(size, () => reply) })] });
const withAgents = (size) => session({ agents: range(size, agent) });
const withFiles = (size) => session({ agents: [agent(0, { filesModified: range(size, String) })] });
const withMessages = (size) => session({ teams: [{ ...team, messages: range(size, () => message) }] });

/** Each case has a name, two sizes, a session of a given size, and the patch for a size and a step. */
const CASES = [
  [
    'text, by blocks',
    [100, 100_000],
    withBlocks,
    (size) => ({ type: 'text', agentId: 'root', index: size - 1, append: 'x' }),
  ],
  [
    'new block, by blocks',
    [100, 100_000],
    withBlocks,
    (size, step) => ({ type: 'block', agentId: 'root', index: size + step, block: reply }),
  ],
  [
    'text, by agents',
    [10, 10_000],
    withAgents,
    (size) => ({ type: 'text', agentId: `agent${size - 1}`, index: 0, append: 'x' }),
  ],
  ['changed agent, by agents', [10, 10_000], withAgents, (size) => ({ type: 'agentUpdate', agent: agent(size - 1) })],
  ['new agent, by agents', [10, 10_000], withAgents, (size, step) => ({ type: 'agent', agent: agent(size + step) })],
  [
    'new file, by files',
    [10, 10_000],
    withFiles,
    (size) => ({ type: 'agentUpdate', agent: agent(0), filesModified: insertion(size / 2, 'new') }),
  ],
  [
    'new message, by messages',
    [10, 10_000],
    withMessages,
    (size, step) => ({ type: 'teamUpdate', team, messages: insertion(size + step, message) }),
  ],
];

/** The fastest round's time for one patch, in microseconds. The first patch after a snapshot indexes the session. */
function measure(size, makeSession, makePatch) {
  const times = range(ROUNDS, () => {
    const store = new SessionStore();
    const [first, ...patches] = range(PATCHES + 1, (step) => makePatch(size, step));
    store.apply({ type: 'snapshot', session: makeSession(size) });
    store.apply(first);
    const start = performance.now();
    for (const patch of patches) store.apply(patch);
    return ((performance.now() - start) * 1000) / PATCHES;
  });
  return Math.min(...times);
}

for (const [name, sizes, makeSession, makePatch] of CASES) {
  const results = sizes.map((size) => `${measure(size, makeSession, makePatch).toFixed(1)} µs at ${size}`);
  console.log(`${name.padEnd(26)} ${results.join(', ')}`);
}
