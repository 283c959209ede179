// Reads events from the host: over a WebSocket in a browser, and otherwise as server-sent events. After a lost
// connection, it reconnects with exponential backoff and resumes from the last event.

/** @import { Http, Query } from './http.js' */
import { isTemporary } from './http.js';
import { openSocket, PREFERS_SOCKETS, readStatus } from './socket.js';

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
const HTTP_SILENCE_MS = 40_000;
/** On a WebSocket, it sends something at least every 2 seconds. */
const SOCKET_SILENCE_MS = 6000;
const SILENCE_CHECK_MS = 1000;
const MIN_RETRY_MS = 250;
const MAX_RETRY_MS = 4000;

/**
 * A stream of events that reconnects and resumes. Where no WebSocket can be opened, as under a page's content security
 * policy or with an older host, it reads server-sent events. It uses `fetch` for those, because the built-in
 * `EventSource` can neither send the token in a header nor read the HTTP status.
 */
export class EventStream {
  #request;
  #listener;
  #lastId = '';
  #failures = 0;
  #closed = false;
  #live = false;
  #usesSocket = PREFERS_SOCKETS;
  /** The time at which the connection counts as lost, unless the host sends something first. */
  #deadline = 0;
  #abortController = new AbortController();
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #retryTimer;

  /**
   * @param {{ http: Http, path: string[], query?: () => Query, whileHidden?: boolean }} request With `whileHidden`, a
   * WebSocket stays open in a hidden tab. An HTTP connection never does, because all tabs share six of them.
   * @param {StreamListener} listener
   */
  constructor(request, listener) {
    this.#request = request;
    this.#listener = listener;
    globalThis.document?.addEventListener('visibilitychange', this.#onVisibilityChange);
    this.reopen();
  }

  /** Reconnects with the current query. Several calls in a row make one connection. */
  reopen = () => {
    this.#stop();
    this.#abortController = new AbortController();
    const { signal } = this.#abortController;
    queueMicrotask(() => {
      if (signal.aborted || this.#closed) return;
      this.#read(signal).catch((error) => {
        if (!signal.aborted) this.#onDisconnect(error);
      });
    });
  };

  close() {
    this.#closed = true;
    this.#stop();
    globalThis.document?.removeEventListener('visibilitychange', this.#onVisibilityChange);
  }

  #stop() {
    this.#abortController.abort();
    clearTimeout(this.#retryTimer);
  }

  #staysWhileHidden() {
    return this.#request.whileHidden && this.#usesSocket;
  }

  #isPaused() {
    return globalThis.document?.hidden && !this.#staysWhileHidden();
  }

  #onVisibilityChange = () => {
    if (!this.#live || !this.#staysWhileHidden()) this.reopen();
  };

  /**
   * Schedules a retry, unless the host rejected the request. For example, a network error, a 503 or a 429 leads to
   * `reconnecting`, while a 401 or a 404 leads to `failed`.
   * @param {Error} error
   */
  #onDisconnect(error) {
    this.#stop();
    this.#live = false;
    this.#usesSocket = PREFERS_SOCKETS;
    if (isTemporary(error)) {
      const delay = Math.min(MAX_RETRY_MS, MIN_RETRY_MS * 2 ** this.#failures);
      this.#failures++;
      this.#retryTimer = setTimeout(this.reopen, delay);
    } else {
      this.close();
    }
    this.#listener.onState(this.#closed ? 'failed' : 'reconnecting', error);
  }

  /**
   * Drops the connection when its deadline has passed. This reads the clock, because timers stand still while the
   * computer sleeps.
   * @param {AbortSignal} signal
   */
  #watchForSilence(signal) {
    this.#deadline = Date.now() + HTTP_SILENCE_MS;
    let wasOverdue = false;
    const timer = setInterval(() => {
      const isOverdue = Date.now() > this.#deadline;
      // Check twice, because the page itself may have been too busy to read what has arrived.
      if (isOverdue && wasOverdue) this.#onDisconnect(new Error('the host went silent'));
      wasOverdue = isOverdue;
    }, SILENCE_CHECK_MS);
    signal.addEventListener('abort', () => clearInterval(timer));
  }

  /**
   * Opens a WebSocket if that is possible. A browser hides why a handshake failed, and waits longer after each failure.
   * So after any failure, a plain request first checks that the host is there and accepts the token.
   * @param {AbortSignal} signal
   */
  async #openSocket(signal) {
    const { http, path, query } = this.#request;
    const open = () => openSocket(http, path, { ...query?.(), lastEventId: this.#lastId || undefined }, signal);
    const messages = this.#failures ? undefined : await open();
    if (messages) return messages;
    await (await http.get(['catalog'], {}, { signal })).blob();
    return open();
  }

  /** @param {AbortSignal} signal */
  async #openHttp(signal) {
    const { http, path, query } = this.#request;
    const headers = this.#lastId ? { 'last-event-id': this.#lastId } : undefined;
    const { body } = await http.get(path, query?.() ?? {}, { signal, headers });
    return body?.pipeThrough(new TextDecoderStream()).getReader();
  }

  /** @param {AbortSignal} signal */
  async #read(signal) {
    if (this.#live) {
      this.#live = false;
      this.#listener.onState('connecting');
    }
    if (signal.aborted || this.#isPaused()) return;
    this.#watchForSilence(signal);
    const socket = this.#usesSocket ? await this.#openSocket(signal) : undefined;
    const reader = socket ?? (await this.#openHttp(signal));
    signal.throwIfAborted();
    this.#usesSocket = Boolean(socket);
    if (this.#isPaused()) return this.#stop();
    const read = async () => {
      this.#deadline = Date.now() + (socket ? SOCKET_SILENCE_MS : HTTP_SILENCE_MS);
      const chunk = (await reader?.read())?.value;
      signal.throwIfAborted();
      if (chunk === undefined) throw new Error('the host closed the stream');
      return chunk;
    };
    if (socket) await readStatus(read);
    this.#live = true;
    this.#listener.onState('live');
    let buffer = '';
    while (!signal.aborted) {
      const chunk = await read();
      buffer += chunk;
      if (!chunk.includes('\n')) continue;
      const events = buffer.split('\n\n');
      buffer = events.pop() ?? '';
      for (const event of events) if (!signal.aborted) this.#dispatch(event.split('\n'));
    }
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
