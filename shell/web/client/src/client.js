// The client for the HTTP API of `offshoot serve` (the "host"). It has one method for each route.

/** @import { Block, BlockPage, Catalog, Resolution, Session, SessionPage, TeamList } from '../types/model.js' */
/** @import { Listing, SearchResults, UsageReport, UsageSessions } from '../types/model.js' */
/** @import { ConnectionState } from './stream.js' */
import { Http } from './http.js';
import { hostMarkup } from './markup/host.js';
import { EventStream } from './stream.js';
import { Subscription } from './subscription.js';

/**
 * @typedef {object} ConnectOptions
 * @property {string | URL} url The host's URL. The URL that `offshoot serve` prints includes the token.
 * @property {string} [token] The access token. The default is the `token` parameter of `url`.
 * @property {string} [lang] The language of labels and strings, such as `zh-CN`. The default is the host's.
 */

/**
 * Selects sessions, as the flags of the commands do.
 * @typedef {object} FilterQuery
 * @property {string} [harness] A harness's name.
 * @property {string} [project] A folder, or a name that its path contains.
 * @property {string} [since] A date, a time such as `2026-01-31T09:30:00Z`, or an age such as `3d`.
 * @property {string} [until]
 */

/**
 * `file` selects the sessions in which an agent changed it, and `status` those that have one of the statuses.
 * @typedef {FilterQuery & { file?: string, status?: string[], offset?: number, limit?: number }} SelectionQuery
 */

/**
 * `tz` names the time zone of the days. With `maxAge`, the host may use a scan that is up to that many seconds old.
 * @typedef {FilterQuery & { tz?: string, maxAge?: number }} UsageQuery
 */

/** @typedef {'project' | 'harness' | 'type' | 'model' | 'day' | 'week' | 'month'} UsageGrouping */
/** @typedef {'html' | 'markdown' | 'json' | 'otlp'} ExportFormat */
/** @typedef {{ signal?: AbortSignal }} RequestOptions Aborting a search or a scan also stops it in the host. */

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
   * Fetches the block of one tool call with nothing cut, and with its raw input and output.
   * @param {string} sessionId
   * @param {string} agentId
   * @param {string} toolCallId
   * @returns {Promise<Block>}
   */
  call(sessionId, agentId, toolCallId) {
    return this.#http.json(['sessions', sessionId, 'agents', agentId, 'calls', toolCallId]);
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
   * Fetches the stored sessions that the filters of `offshoot ls` select, newest first.
   * @param {SelectionQuery} [query]
   * @param {RequestOptions} [options]
   * @returns {Promise<Listing>}
   */
  async listing(query = {}, options) {
    return (await this.#http.get(['listing'], withJoinedStatuses(query), options)).json();
  }

  /**
   * Fetches a page of the blocks that contain the text `q`, in all sessions.
   * @param {SelectionQuery & { q: string }} query
   * @param {RequestOptions} [options]
   * @returns {Promise<SearchResults>}
   */
  async search(query, options) {
    return (await this.#http.get(['search'], withJoinedStatuses(query), options)).json();
  }

  /**
   * Fetches the tokens and the cost of all sessions, in every grouping.
   * @param {UsageQuery} [query]
   * @param {RequestOptions} [options]
   * @returns {Promise<UsageReport>}
   */
  async usage(query = {}, options) {
    return (await this.#http.get(['usage'], query, options)).json();
  }

  /**
   * Fetches the sessions that make up one row of the usage report, or its total, with the largest part first.
   * @param {UsageQuery & { by?: UsageGrouping, group?: string, order?: 'cost' | 'tokens', offset?: number, limit?: number }} [query]
   * @param {RequestOptions} [options]
   * @returns {Promise<UsageSessions>}
   */
  async usageSessions(query = {}, options) {
    return (await this.#http.get(['usage', 'sessions'], query, options)).json();
  }

  /**
   * Fetches a session as the file that `offshoot export` writes. With `content: false`, it has no text or attachment.
   * @param {string} sessionId
   * @param {{ format: ExportFormat, content?: boolean }} query
   * @param {RequestOptions} [options]
   * @returns {Promise<Blob>}
   */
  async export(sessionId, { format, content = true }, options) {
    const query = { format, content: String(content) };
    return (await this.#http.get(['sessions', sessionId, 'export'], query, options)).blob();
  }

  /** Creates a source of parsed Markdown for texts outside a session. A subscription has its own. */
  markup() {
    return hostMarkup(this.#http, () => {});
  }

  /**
   * Follows a session live until the subscription is closed. The subscription reconnects and resumes automatically.
   * @param {string} sessionId
   * @param {import('./subscription.js').SubscribeOptions} [options]
   */
  subscribe(sessionId, options) {
    return new Subscription(this.#http, sessionId, options);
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

/** @param {SelectionQuery} query */
function withJoinedStatuses(query) {
  return { ...query, status: query.status?.join() || undefined };
}
