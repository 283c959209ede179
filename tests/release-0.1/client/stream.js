/** @import { Http, Query } from './http.js' */
import { HostError } from './http.js';

/**
 * `failed` is final: the host refused, and asking again would not help.
 * @typedef {'connecting' | 'live' | 'reconnecting' | 'failed'} ConnectionState
 */

/**
 * @typedef {object} Listener
 * @property {(event: any) => void} onEvent If it throws, the stream starts again from the beginning.
 * @property {(state: ConnectionState, error?: Error) => void} onState
 */

/** The host sends a heartbeat at least every 15 seconds. */
const SILENCE_MS = 40_000;
const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 4000;

/** Server-sent events that reconnect and resume. `EventSource` can neither send a token header nor see a status. */
export class EventStream {
  #request;
  #listener;
  #lastId = '';
  #failures = 0;
  #closed = false;
  #attempt = new AbortController();
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /**
   * @param {{ http: Http, path: string[], query?: () => Query }} request
   * @param {Listener} listener
   */
  constructor(request, listener) {
    this.#request = request;
    this.#listener = listener;
    globalThis.document?.addEventListener('visibilitychange', this.reopen);
    queueMicrotask(this.reopen);
  }

  /** Connects again, with the query as it is now. A hidden tab gives up its share of the browser's six connections. */
  reopen = () => {
    this.#stop();
    if (this.#closed || globalThis.document?.hidden) return;
    const { signal } = (this.#attempt = new AbortController());
    this.#read(signal).catch((error) => signal.aborted || this.#lost(error));
  };

  close() {
    this.#closed = true;
    this.#stop();
    globalThis.document?.removeEventListener('visibilitychange', this.reopen);
  }

  #stop() {
    this.#attempt.abort();
    clearTimeout(this.#timer);
  }

  /** @param {Error} error */
  #lost(error) {
    this.#stop();
    const refused = error instanceof HostError && error.status < 500 && error.status !== 429;
    if (refused) this.close();
    else this.#timer = setTimeout(this.reopen, Math.min(LAST_RETRY_MS, FIRST_RETRY_MS * 2 ** this.#failures++));
    this.#listener.onState(refused ? 'failed' : 'reconnecting', error);
  }

  #expectMore() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#lost(new Error('the host went silent')), SILENCE_MS);
  }

  /** @param {AbortSignal} signal */
  async #read(signal) {
    const { http, path, query } = this.#request;
    const headers = this.#lastId ? { 'last-event-id': this.#lastId } : undefined;
    this.#expectMore();
    const { body } = await http.get(path, query?.() ?? {}, { signal, headers });
    signal.throwIfAborted();
    this.#listener.onState('live');
    const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
    let rest = '';
    for (let chunk; (chunk = (await reader?.read())?.value) !== undefined;) {
      signal.throwIfAborted();
      this.#expectMore();
      rest += chunk;
      if (!chunk.includes('\n')) continue;
      const events = rest.split('\n\n');
      rest = events.pop() ?? '';
      for (const event of events) if (!signal.aborted) this.#deliver(event.split('\n'));
    }
    throw new Error('the host closed the stream');
  }

  /** @param {string[]} lines */
  #deliver(lines) {
    const field = (/** @type {string} */ name) =>
      lines
        .find((line) => line.startsWith(name))
        ?.slice(name.length)
        .trim();
    const data = field('data:');
    if (!data) return;
    const id = field('id:') ?? this.#lastId;
    // Forgotten for the moment, so that an event that cannot be used is not resumed from.
    this.#lastId = '';
    this.#listener.onEvent(JSON.parse(data));
    this.#lastId = id;
    this.#failures = 0;
  }
}
