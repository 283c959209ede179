/** An answer from the host that is not a success. */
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

/** @typedef {Record<string, string | number | string[] | undefined>} Query */

/** Requests to one host, with its token and in one language. */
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
    const url = new URL(`api/${path.map(encodeURIComponent).join('/')}`, this.#url);
    for (const [name, values] of Object.entries({ ...query, lang: this.#lang })) {
      for (const value of [values ?? []].flat()) url.searchParams.append(name, String(value));
    }
    // Chromium's cache makes a request wait for an open one to the same address.
    const response = await fetch(url, {
      signal,
      cache: 'no-store',
      headers: { ...headers, authorization: `Bearer ${this.#token}` },
    });
    if (response.ok) return response;
    throw new HostError(response.status, await response.json().catch(() => ({})));
  }

  /**
   * @param {string[]} path
   * @param {Query} [query]
   * @returns {Promise<any>}
   */
  async json(path, query = {}) {
    return (await this.get(path, query)).json();
  }
}
