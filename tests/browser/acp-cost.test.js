// Tests of the costs that `offshoot-client/acp` gives.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { openAcp } from '../../shell/web/client/src/acp.js';
import { messagesOf } from './support/messages.js';
import { scratchFolder } from './support/transcripts.js';

const chat = messagesOf('chat');

/**
 * A session whose one request has 1,000 tokens of input and 100 of output.
 * @param {string} currentModelId
 */
const sessionWith = (currentModelId) => [
  { jsonrpc: '2.0', id: 1, result: { sessionId: 'chat', models: { currentModelId } } },
  chat.update({
    sessionUpdate: 'agent_message_chunk',
    content: { type: 'text', text: 'Done' },
    _meta: { usage: { inputTokens: 1000, outputTokens: 100 } },
  }),
];

/**
 * @param {string} model
 * @param {import('../../shell/web/client/src/acp/connection.js').AcpOptions} [options]
 */
async function costOf(model, options) {
  const acp = await openAcp(options);
  for (const message of sessionWith(model)) acp.push('agent', message);
  return acp.store('chat').session.agents[0].totalUsage.cost;
}

test('the cost is that of the binary', async () => {
  const home = scratchFolder();
  const lines = sessionWith('claude-haiku-4.5').map((message) => `${JSON.stringify(message)}\n`);
  writeFileSync(join(home, 'log.jsonl'), lines.join(''));
  const shown = execFileSync(process.env.OFFSHOOT, ['show', 'log.jsonl', '--json'], { cwd: home, env: { HOME: home } });
  const cost = await costOf('claude-haiku-4.5');
  assert.deepEqual(cost, { usd: 0.0015, certainty: 'exact', unpriced: [] });
  assert.deepEqual(cost, JSON.parse(shown).agents[0].totalUsage.cost);
});

test('a model is unpriced until the caller gives it a price', async () => {
  assert.deepEqual(await costOf('ours'), { usd: 0, certainty: 'unknown', unpriced: ['ours'] });
  const prices = { models: { ours: { input: 2, output: 10 } } };
  assert.equal((await costOf('ours', { prices })).usd, 0.003);
  assert.equal((await costOf('claude-haiku-4.5', { prices: JSON.stringify(prices) })).usd, 0.0015);
});

test('bad prices are refused with their cause', async () => {
  await assert.rejects(openAcp({ prices: { models: { ours: { input: 2 } } } }), /missing field `output`/);
});
