// The page's end of the socket. It gives every message to Offshoot, and gives the ACP SDK a stream of the live ones.
//
// The relay sends the page's own messages back to it, with the agent's, in one order and with their times. Offshoot
// gets only that log. So it sees the same before and after a reload, and nothing is lost or shown twice.

import { methods, type AnyMessage, type JsonRpcId, type Stream } from '@agentclientprotocol/sdk/unstable';
import type { AcpConnection } from 'offshoot-client/acp';
import type { RelayEvent } from './protocol';

const RETRY_MS = 1000;
const SETUP_METHODS: string[] = [methods.agent.initialize, methods.agent.session.new];

export interface RelayListener {
  /** Called for each new socket, once the log has been read. */
  onReady(stream: Stream, state: { cwd: string; isInitialized: boolean }): void;
  /** Called when the chat cannot go on. */
  onEnd(reason: string): void;
}

export class Relay {
  #acp: AcpConnection;
  #listener: RelayListener;
  #seen = 0;
  #isInitialized = false;
  #hasEnded = false;
  /** The agent's requests that have no response yet. After a reload, the SDK must get them again. */
  #openRequests = new Map<JsonRpcId, AnyMessage>();
  /** The requests with which a page is starting the session. After a reload, the new page must not repeat them. */
  #openSetupRequests = new Set<JsonRpcId>();

  constructor(acp: AcpConnection, listener: RelayListener) {
    this.#acp = acp;
    this.#listener = listener;
  }

  connect(token: string): void {
    const query = new URLSearchParams({ token, seen: String(this.#seen) });
    const socket = new WebSocket(`ws://${location.host}/acp?${query}`);
    let sdk: SdkStream | undefined;
    // The relay's `ready` event, which follows the log.
    let ready: { cwd: string } | undefined;
    socket.onmessage = ({ data }) => {
      const event: RelayEvent = JSON.parse(data);
      if (event.type === 'message') {
        this.#seen++;
        this.#acp.push(event.from, event.line, event.at);
        const message = parseMessage(event.line);
        if (message) this.#track(event.from, message);
        if (message && event.from === 'agent') sdk?.receive(message);
      } else if (event.type === 'exit') {
        this.#acp.close(event.at);
        this.#end(event.reason);
      } else if (event.type === 'replaced') {
        this.#acp.setState('failed');
        this.#end('This chat is now open in another tab. Reload to go on here.');
      } else {
        ready = event;
      }
      // The SDK starts once for each socket: after the log, and after the responses to an earlier page's setup.
      if (sdk || !ready || this.#hasEnded || this.#openSetupRequests.size) return;
      this.#acp.setState('live');
      sdk = sdkStream(socket);
      this.#openRequests.forEach(sdk.receive);
      this.#listener.onReady(sdk, { cwd: ready.cwd, isInitialized: this.#isInitialized });
    };
    socket.onclose = () => {
      sdk?.close();
      if (this.#hasEnded) return;
      this.#acp.setState('reconnecting');
      setTimeout(() => this.connect(token), RETRY_MS);
    };
  }

  #track(from: 'agent' | 'client', message: AnyMessage): void {
    if (!('id' in message)) return;
    if (!('method' in message)) {
      // This is a response, so it ends a request of the other side.
      if (from === 'client') this.#openRequests.delete(message.id);
      else this.#openSetupRequests.delete(message.id);
    } else if (from === 'agent') {
      this.#openRequests.set(message.id, message);
    } else if (SETUP_METHODS.includes(message.method)) {
      this.#openSetupRequests.add(message.id);
      this.#isInitialized = true;
    }
  }

  #end(reason: string): void {
    this.#hasEnded = true;
    this.#listener.onEnd(reason);
  }
}

interface SdkStream extends Stream {
  receive(message: AnyMessage): void;
  close(): void;
}

/**
 * The SDK numbers its requests from zero on each connection, but the agent may still be working on an earlier page's.
 * So this gives the ids a prefix, and drops the responses that have another one.
 */
function sdkStream(socket: WebSocket): SdkStream {
  const prefix = `${crypto.randomUUID()}:`;
  let incoming: ReadableStreamDefaultController<AnyMessage>;
  return {
    readable: new ReadableStream({ start: (controller) => void (incoming = controller) }),
    writable: new WritableStream({
      write(message) {
        const isRequest = 'method' in message && 'id' in message;
        socket.send(JSON.stringify(isRequest ? { ...message, id: prefix + message.id } : message));
      },
    }),
    receive(message) {
      if ('method' in message) incoming.enqueue(message);
      else if (String(message.id).startsWith(prefix))
        incoming.enqueue({ ...message, id: Number(String(message.id).slice(prefix.length)) });
    },
    close: () => incoming.close(),
  };
}

/** An agent may also print other lines, such as a banner. */
function parseMessage(line: string): AnyMessage | undefined {
  try {
    const message = JSON.parse(line);
    return message.jsonrpc === '2.0' ? message : undefined;
  } catch {
    return undefined;
  }
}
