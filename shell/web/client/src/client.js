// The client for the HTTP API of `offshoot serve` (the "host"). It has one method for each route.

/** @import { BlockPage, Catalog, Resolution, Session, SessionPage, TeamList } from '../types/model.js' */
/** @import { ConnectionState } from './stream.js' */
import { Http } from './http.js';
import { EventStream } from './stream.js';
import { Subscription } from './subscription.js';

/**
 * @typedef {object} ConnectOptions
 * @property {string | URL} url The host's URL. The URL that `offshoot serve` prints includes the token.
 * @property {string} [token] The access token. The default is the `token` parameter of `url`.
 * @property {string} [lang] The language of labels and strings, such as `zh-CN`. The default is the host's.
 */

/**
 * Creates a client for one running `offshoot serve`. No request is sent until you call one of the client's methods.
 * @param {ConnectOptions} options
 */
export function connect(options) {
  return new Client(options);
}

/** A client with one method for each of the host's routes. An HTTP error status rejects with a `HostError`. */
export class Client {
  #http;

  /** @param {ConnectOptions} options */
  constructor(options) {
    this.#http = new Http(options);
  }

  /**
   * Fetches the SDK's translated strings, in the client's language.
   * @returns {Promise<Catalog>}
   */
  catalog() {
    return this.#http.json(['catalog']);
  }

  /**
   * Fetches a page of the session list, newest first.
   * @param {{ limit?: number, offset?: number, q?: string }} [query]
   * @returns {Promise<SessionPage>}
   */
  sessions(query) {
    return this.#http.json(['sessions'], query);
  }

  /**
   * Fetches all sessions at work, those that need input first. Their rows say who asks, and what for.
   * @returns {Promise<SessionPage>}
   */
  attention() {
    return this.#http.json(['attention']);
  }

  /**
   * Fetches a session's tree of agents, without the blocks of their conversations.
   * @param {string} sessionId
   * @returns {Promise<Session>}
   */
  session(sessionId) {
    return this.#http.json(['sessions', sessionId]);
  }

  /**
   * Fetches a page of an agent's conversation. Without `start`, the result is the last page.
   * @param {string} sessionId
   * @param {string} agentId
   * @param {{ start?: number, limit?: number }} [range]
   * @returns {Promise<BlockPage>}
   */
  blocks(sessionId, agentId, range) {
    return this.#http.json(['sessions', sessionId, 'agents', agentId, 'blocks'], range);
  }

  /**
   * Fetches the children of a launch (a tool call that starts subagents), or the reason why it cannot be opened.
   * @param {string} sessionId
   * @param {string} parentId
   * @param {string} toolCallId
   * @returns {Promise<Resolution>}
   */
  launch(sessionId, parentId, toolCallId) {
    return this.#http.json(['sessions', sessionId, 'agents', parentId, 'launches', toolCallId]);
  }

  /**
   * Fetches the content of a large image or other attachment, which a block names by its `dataId`.
   * @param {string} sessionId
   * @param {string} dataId
   * @returns {Promise<Blob>}
   */
  attachment(sessionId, dataId) {
    return this.#http.blob(['sessions', sessionId, 'attachments', dataId]);
  }

  /**
   * Fetches the teams of all sessions.
   * @returns {Promise<TeamList>}
   */
  teams() {
    return this.#http.json(['teams']);
  }

  /**
   * Follows a session live until the subscription is closed. The subscription reconnects and resumes automatically.
   * @param {string} sessionId
   */
  subscribe(sessionId) {
    return new Subscription(this.#http, sessionId);
  }

  /**
   * Calls `onChange` after each connection to the host, and whenever the session list or the teams may have changed.
   * @param {() => void} onChange
   * @param {(state: ConnectionState, error?: Error) => void} [onState]
   * @returns {{ close(): void }}
   */
  watch(onChange, onState = () => {}) {
    const onEvent = (/** @type {{ type: string }} */ event) => {
      if (event.type === 'changed') onChange();
    };
    return new EventStream({ http: this.#http, path: ['events'], whileHidden: true }, { onEvent, onState });
  }
}
