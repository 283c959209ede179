/** @import { BlockPage, Catalog, Resolution, Session, SessionPage, TeamList } from '../types/model.js' */
/** @import { ConnectionState } from './stream.js' */
import { Http } from './http.js';
import { EventStream } from './stream.js';
import { Subscription } from './subscription.js';

/**
 * @typedef {object} ConnectOptions
 * @property {string | URL} url The host's address. The line that `offshoot serve` prints has the token in it.
 * @property {string} [token]
 * @property {string} [lang] The language of labels and strings, such as `zh-CN`. The default is the host's.
 */

/**
 * A client of one `offshoot serve`. Nothing is sent until one of its methods is called.
 * @param {ConnectOptions} options
 */
export function connect(options) {
  return new Client(options);
}

/** The host's routes. A refusal rejects with a `HostError`. */
export class Client {
  #http;

  /** @param {ConnectOptions} options */
  constructor(options) {
    this.#http = new Http(options);
  }

  /**
   * The SDK's strings.
   * @returns {Promise<Catalog>}
   */
  catalog() {
    return this.#http.json(['catalog']);
  }

  /**
   * Sessions, newest first.
   * @param {{ limit?: number, offset?: number, q?: string }} [query]
   * @returns {Promise<SessionPage>}
   */
  sessions(query) {
    return this.#http.json(['sessions'], query);
  }

  /**
   * A session's tree, without blocks.
   * @param {string} sessionId
   * @returns {Promise<Session>}
   */
  session(sessionId) {
    return this.#http.json(['sessions', sessionId]);
  }

  /**
   * A page of an agent's conversation. Without `start` it is the last one.
   * @param {string} sessionId
   * @param {string} agentId
   * @param {{ start?: number, limit?: number }} [range]
   * @returns {Promise<BlockPage>}
   */
  blocks(sessionId, agentId, range) {
    return this.#http.json(['sessions', sessionId, 'agents', agentId, 'blocks'], range);
  }

  /**
   * The children of a launch, or why it cannot be opened.
   * @param {string} sessionId
   * @param {string} parentId
   * @param {string} toolCallId
   * @returns {Promise<Resolution>}
   */
  launch(sessionId, parentId, toolCallId) {
    return this.#http.json(['sessions', sessionId, 'agents', parentId, 'launches', toolCallId]);
  }

  /**
   * The teams of all sessions.
   * @returns {Promise<TeamList>}
   */
  teams() {
    return this.#http.json(['teams']);
  }

  /**
   * Follows a session until the subscription is closed. It reconnects and resumes by itself.
   * @param {string} sessionId
   */
  subscribe(sessionId) {
    return new Subscription(this.#http, sessionId);
  }

  /**
   * Calls `onChange` on each connection, and whenever the sessions or the teams may differ.
   * @param {() => void} onChange
   * @param {(state: ConnectionState, error?: Error) => void} [onState]
   * @returns {{ close(): void }}
   */
  watch(onChange, onState = () => {}) {
    const onEvent = (/** @type {{ type: string }} */ event) => event.type === 'changed' && onChange();
    return new EventStream({ http: this.#http, path: ['events'] }, { onEvent, onState });
  }
}
