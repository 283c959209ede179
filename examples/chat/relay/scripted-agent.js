// An ACP agent that needs no model and touches no file. It answers every prompt by playing the same turn, in which a
// subagent asks for permission and the root asks a question. It reports its subagent as Qwen Code does.

/** @import { AgentContext, SessionUpdate, ToolCall, ToolCallUpdate } from '@agentclientprotocol/sdk' */
import { randomUUID } from 'node:crypto';
import { Readable, Writable } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import { agent, methods, ndJsonStream, PROTOCOL_VERSION } from '@agentclientprotocol/sdk';

const WORD_MS = 60;
const CREATING_MS = 2000;

/** What the root or one subagent does during a turn. Each pause throws if the turn has been cancelled. */
class Speaker {
  /**
   * @param {{ client: AgentContext, sessionId: string, signal: AbortSignal }} turn
   * @param {string} [parentToolCallId] The call that launched this agent, if it is a subagent.
   */
  constructor(turn, parentToolCallId) {
    this.turn = turn;
    this.parentToolCallId = parentToolCallId;
  }

  /** @param {number} ms */
  pause(ms) {
    return setTimeout(ms, undefined, { signal: this.turn.signal });
  }

  /** @param {SessionUpdate} update */
  update(update) {
    const { client, sessionId } = this.turn;
    const _meta = { ...update._meta, parentToolCallId: this.parentToolCallId };
    return client.notify(methods.client.session.update, { sessionId, update: { ...update, _meta } });
  }

  /** @param {string} text */
  async say(text) {
    for (const word of text.split(/(?<= )/)) {
      await this.pause(WORD_MS);
      await this.update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: word } });
    }
  }

  /**
   * Starts a tool call, and returns its id.
   * @param {Omit<ToolCall, 'toolCallId'>} call
   */
  async startCall(call) {
    const toolCallId = randomUUID();
    await this.update({ sessionUpdate: 'tool_call', toolCallId, status: 'in_progress', ...call });
    return toolCallId;
  }

  /**
   * @param {string} toolCallId
   * @param {ToolCallUpdate['status']} status
   * @param {string} text
   */
  endCall(toolCallId, status, text) {
    /** @type {ToolCallUpdate['content']} */
    const content = [{ type: 'content', content: { type: 'text', text } }];
    return this.update({ sessionUpdate: 'tool_call_update', toolCallId, status, content });
  }
}

/** @param {Speaker} root */
async function playTurn(root) {
  await root.say('I am a scripted agent, so I do the same for every prompt: a subagent checks the tests.');
  const toolCallId = await root.startCall({
    title: 'Agent: Check the tests',
    rawInput: { description: 'Check the tests', prompt: 'Run the tests and report.', subagent_type: 'tester' },
    _meta: { toolName: 'agent', subagentSessionReady: false },
  });
  await root.pause(CREATING_MS);
  await root.update({ sessionUpdate: 'tool_call_update', toolCallId, _meta: { subagentSessionReady: true } });
  const report = await checkTests(new Speaker(root.turn, toolCallId));
  await root.endCall(toolCallId, 'completed', report);
  await root.say(`The subagent reports: ${report}`);
  await root.say(`Next step: ${await askNextStep(root)}.`);
}

/** @param {Speaker} child */
async function checkTests(child) {
  const { client, sessionId } = child.turn;
  await child.say(
    'The project has one test script, and it needs no network. I will run it once, and count the results.',
  );
  const call = /** @type {const} */ ({ title: 'npm test', kind: 'execute', rawInput: { command: 'npm test' } });
  const toolCallId = await child.startCall({ ...call, status: 'pending' });
  const { outcome } = await client.request(methods.client.session.requestPermission, {
    sessionId,
    toolCall: { toolCallId, ...call },
    options: [
      { optionId: 'allow', name: 'Allow', kind: 'allow_once' },
      { optionId: 'reject', name: 'Reject', kind: 'reject_once' },
    ],
  });
  await child.pause(WORD_MS);
  const isAllowed = outcome.outcome === 'selected' && outcome.optionId === 'allow';
  await child.endCall(toolCallId, isAllowed ? 'completed' : 'failed', isAllowed ? '12 passed' : 'Not allowed');
  const report = isAllowed ? 'All 12 tests pass.' : 'I was not allowed to run the tests.';
  await child.say(report);
  return report;
}

/** @param {Speaker} root */
async function askNextStep({ turn: { client, sessionId } }) {
  const response = await client.request(methods.client.elicitation.create, {
    sessionId,
    mode: 'form',
    message: 'What should come next?',
    requestedSchema: {
      type: 'object',
      properties: { step: { type: 'string', title: 'Next step', enum: ['more tests', 'a release'] } },
      required: ['step'],
    },
  });
  return response.action === 'accept' ? Object(response.content).step : 'none';
}

const input = /** @type {ReadableStream<Uint8Array>} */ (Readable.toWeb(process.stdin));
let cancellation = new AbortController();

agent({ name: 'scripted' })
  .onRequest(methods.agent.initialize, () => ({ protocolVersion: PROTOCOL_VERSION }))
  .onRequest(methods.agent.session.new, () => ({ sessionId: randomUUID() }))
  .onNotification(methods.agent.session.cancel, () => cancellation.abort())
  .onRequest(methods.agent.session.prompt, async ({ client, params: { sessionId } }) => {
    cancellation = new AbortController();
    const { signal } = cancellation;
    try {
      await playTurn(new Speaker({ client, sessionId, signal }));
    } catch (error) {
      if (!signal.aborted) throw error;
    }
    return { stopReason: signal.aborted ? 'cancelled' : 'end_turn' };
  })
  .connect(ndJsonStream(Writable.toWeb(process.stdout), input));
