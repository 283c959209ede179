// Sends requests to the host's API with the access token, and turns an error status into a `HostError`.

/** The host answered with an HTTP error status. */
export class HostError extends Error {
  /**
   * @param {number} status
   * @param {{ error?: string, message?: string }} body
   */
  constructor(status, { error, message }) {
    super(message ?? `the host answered ${status}`);
    this.name = 'HostError';
    /** The HTTP status. */
    this.status = status;
    /** The host's name for the error, such as `notFound`. */
    this.code = error;
  }
}

/**
 * Whether the same request may succeed later: the host was not reached, had a fault of its own, or was busy.
 * @param {unknown} error
 */
export function isTemporary(error) {
  return !(error instanceof HostError) || error.status >= 500 || error.status === 429;
}

/**
 * Returns the JSON of a request's body. The host refuses half of a surrogate pair, which a cut text can end with.
 * @param {object} value
 */
export function jsonBody(value) {
  return JSON.stringify(value, (_, each) => (typeof each === 'string' ? each.toWellFormed() : each));
}

/**
 * Returns the response, or throws a `HostError` if it has an error status.
 * @param {Response} response
 */
async function successful(response) {
  if (response.ok) return response;
  throw new HostError(response.status, await response.json().catch(() => ({})));
}

/** @typedef {Record<string, string | number | string[] | undefined>} Query */

/** Sends requests to one host. Every request carries the same token and language. */
export class Http {
  #url;
  #token;
  #lang;

  /** @param {{ url: string | URL, token?: string, lang?: string }} options */
  constructor({ url, token, lang }) {
    this.#url = new URL(url);
    this.#token = token ?? this.#url.searchParams.get('token') ?? '';
    this.#lang = lang;
  }

  /**
   * @param {string[]} path The segments after `/api`.
   * @param {Query} query
   * @param {{ signal?: AbortSignal, headers?: Record<string, string> }} [options]
   * @returns {Promise<Response>}
   */
  async get(path, query, { signal, headers } = {}) {
    // Bypass the cache, because Chromium's cache makes a request wait while another one to the same URL is open.
    const response = await fetch(this.#urlOf(path, query), {
      signal,
      cache: 'no-store',
      headers: { ...headers, authorization: `Bearer ${this.#token}` },
    });
    return successful(response);
  }

  /**
   * @param {string[]} path
   * @param {Query} [query]
   * @returns {Promise<any>}
   */
  async json(path, query = {}) {
    return (await this.get(path, query)).json();
  }

  /**
   * @param {string[]} path
   * @param {object} body
   * @returns {Promise<any>}
   */
  async post(path, body) {
    const headers = { authorization: `Bearer ${this.#token}`, 'content-type': 'application/json' };
    const response = await fetch(this.#urlOf(path, {}), { method: 'POST', headers, body: jsonBody(body) });
    return (await successful(response)).json();
  }

  /**
   * @param {string[]} path
   * @returns {Promise<Blob>}
   */
  async blob(path) {
    return (await this.get(path, {})).blob();
  }

  /**
   * Starts to open a WebSocket. Its handshake can have no `Authorization` header, so the token goes as a subprotocol.
   * @param {string[]} path
   * @param {Query} query
   */
  socket(path, query) {
    const url = this.#urlOf(path, query).href.replace(/^http/, 'ws');
    return new WebSocket(url, ['offshoot.events', `offshoot.token.${this.#token}`]);
  }

  /**
   * @param {string[]} path
   * @param {Query} query
   */
  #urlOf(path, query) {
    const url = new URL(`api/${path.map(encodeURIComponent).join('/')}`, this.#url);
    for (const [name, values] of Object.entries({ ...query, lang: this.#lang })) {
      for (const value of [values ?? []].flat()) url.searchParams.append(name, String(value));
    }
    return url;
  }
}
