// Reads server-sent events from the host. After a lost connection, it reconnects with exponential backoff and resumes
// from the last event.

/** @import { Http, Query } from './http.js' */
import { HostError } from './http.js';

/**
 * The state of the connection to a source. After `failed` a retry cannot help, for example because the host rejected
 * the request. `closed` means that the app or the agent has ended the connection.
 * @typedef {'connecting' | 'live' | 'reconnecting' | 'failed' | 'closed'} ConnectionState
 */

/**
 * @typedef {object} StreamListener
 * @property {(event: any) => void} onEvent If this callback throws, the stream reconnects without resuming.
 * @property {(state: ConnectionState, error?: Error) => void} onState
 */

/** The host sends a heartbeat at least every 15 seconds, so a silence this long means that the connection is lost. */
const IDLE_TIMEOUT_MS = 40_000;
const MIN_RETRY_MS = 250;
const MAX_RETRY_MS = 4000;

/**
 * A stream of server-sent events that reconnects and resumes. It uses `fetch`, because the built-in `EventSource` can
 * neither send the token in a header nor read the HTTP status.
 */
export class EventStream {
  #request;
  #listener;
  #lastId = '';
  #failures = 0;
  #closed = false;
  #abortController = new AbortController();
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /**
   * @param {{ http: Http, path: string[], query?: () => Query }} request
   * @param {StreamListener} listener
   */
  constructor(request, listener) {
    this.#request = request;
    this.#listener = listener;
    globalThis.document?.addEventListener('visibilitychange', this.reopen);
    queueMicrotask(this.reopen);
  }

  /**
   * Reconnects with the current query. A hidden tab stays disconnected, because a browser allows only six connections
   * to one host across all tabs.
   */
  reopen = () => {
    this.#stop();
    if (this.#closed || globalThis.document?.hidden) return;
    this.#abortController = new AbortController();
    const { signal } = this.#abortController;
    this.#read(signal).catch((error) => {
      if (!signal.aborted) this.#onDisconnect(error);
    });
  };

  close() {
    this.#closed = true;
    this.#stop();
    globalThis.document?.removeEventListener('visibilitychange', this.reopen);
  }

  #stop() {
    this.#abortController.abort();
    clearTimeout(this.#timer);
  }

  /**
   * Schedules a retry, unless the host rejected the request. For example, a network error, a 503 or a 429 leads to
   * `reconnecting`, while a 401 or a 404 leads to `failed`.
   * @param {Error} error
   */
  #onDisconnect(error) {
    this.#stop();
    const refused = error instanceof HostError && error.status < 500 && error.status !== 429;
    if (refused) {
      this.close();
    } else {
      const delay = Math.min(MAX_RETRY_MS, MIN_RETRY_MS * 2 ** this.#failures);
      this.#failures++;
      this.#timer = setTimeout(this.reopen, delay);
    }
    this.#listener.onState(refused ? 'failed' : 'reconnecting', error);
  }

  #resetIdleTimeout() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#onDisconnect(new Error('the host went silent')), IDLE_TIMEOUT_MS);
  }

  /** @param {AbortSignal} signal */
  async #read(signal) {
    const { http, path, query } = this.#request;
    const headers = this.#lastId ? { 'last-event-id': this.#lastId } : undefined;
    this.#resetIdleTimeout();
    const { body } = await http.get(path, query?.() ?? {}, { signal, headers });
    signal.throwIfAborted();
    this.#listener.onState('live');
    const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
    let buffer = '';
    while (true) {
      const chunk = (await reader?.read())?.value;
      if (chunk === undefined) break;
      signal.throwIfAborted();
      this.#resetIdleTimeout();
      buffer += chunk;
      if (!chunk.includes('\n')) continue;
      const events = buffer.split('\n\n');
      buffer = events.pop() ?? '';
      for (const event of events) if (!signal.aborted) this.#dispatch(event.split('\n'));
    }
    throw new Error('the host closed the stream');
  }

  /** @param {string[]} lines */
  #dispatch(lines) {
    const field = (/** @type {string} */ name) =>
      lines
        .find((line) => line.startsWith(name))
        ?.slice(name.length)
        .trim();
    const data = field('data:');
    if (!data) return;
    const id = field('id:') ?? this.#lastId;
    // Clear the id first. If handling the event throws, the next connection then starts from the beginning.
    this.#lastId = '';
    this.#listener.onEvent(JSON.parse(data));
    this.#lastId = id;
    this.#failures = 0;
  }
}
