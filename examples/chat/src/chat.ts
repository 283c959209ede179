// Talks to the agent through the official ACP SDK. It keeps no transcript: the page draws Offshoot's store.

import { client, methods, PROTOCOL_VERSION } from '@agentclientprotocol/sdk/unstable';
import type { ClientCapabilities, ClientContext, JsonRpcId, Stream } from '@agentclientprotocol/sdk/unstable';
import type { Answer } from 'offshoot-client';
import type { AcpConnection } from 'offshoot-client/acp';
import { Relay } from './relay';

/** Without `subagents`, the adapters of Claude Code and Codex do not send what their subagents do. */
const CAPABILITIES: ClientCapabilities = { subagents: {}, elicitation: { form: {} } };

export class Chat {
  readonly acp: AcpConnection;
  #onProblem: (text: string) => void;
  #agent?: ClientContext;
  /** The functions that respond to the agent's open requests. Without a result, they say that it was cancelled. */
  #responders = new Map<JsonRpcId, (result?: Answer['result']) => void>();

  constructor(acp: AcpConnection, token: string, onProblem: (text: string) => void) {
    this.acp = acp;
    this.#onProblem = onProblem;
    new Relay(acp, { onReady: (stream, state) => this.#start(stream, state), onEnd: onProblem }).connect(token);
  }

  prompt(sessionId: string, text: string): void {
    const turn = this.#agent?.request(methods.agent.session.prompt, { sessionId, prompt: [{ type: 'text', text }] });
    // The conversation shows how the turn ended, also if it failed.
    turn?.catch(() => {});
  }

  async cancel(sessionId: string): Promise<void> {
    await this.#agent?.notify(methods.agent.session.cancel, { sessionId });
    // ACP requires a response to each request that is still open.
    for (const respond of this.#responders.values()) respond();
  }

  answer({ requestId, result }: Answer): void {
    this.#responders.get(requestId)?.(result);
  }

  async #start(stream: Stream, { cwd, isInitialized }: { cwd: string; isInitialized: boolean }): Promise<void> {
    const { agent, signal } = client({ name: 'offshoot-chat-example' })
      .onRequest(methods.client.session.requestPermission, (request) =>
        this.#waitForAnswer(request, { outcome: { outcome: 'cancelled' } }),
      )
      .onRequest(methods.client.elicitation.create, (request) => this.#waitForAnswer(request, { action: 'cancel' }))
      .connect(stream);
    this.#agent = agent;
    try {
      const greeting = { protocolVersion: PROTOCOL_VERSION, clientCapabilities: CAPABILITIES };
      if (!isInitialized) await agent.request(methods.agent.initialize, greeting);
      if (!this.acp.sessionIds.length) await agent.request(methods.agent.session.new, { cwd, mcpServers: [] });
    } catch (error) {
      if (!signal.aborted) this.#onProblem(`The agent did not start a session: ${(error as Error).message}`);
    }
  }

  /** The conversation draws the request and its buttons, so this only keeps the means to respond. */
  #waitForAnswer<Result>(request: { requestId: JsonRpcId; signal: AbortSignal }, cancelled: Result): Promise<Result> {
    return new Promise((resolve) => {
      const respond = (result?: Answer['result']) => {
        this.#responders.delete(request.requestId);
        resolve((result as Result) ?? cancelled);
      };
      this.#responders.set(request.requestId, respond);
      request.signal.addEventListener('abort', () => respond());
    });
  }
}
