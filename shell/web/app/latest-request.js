// Holds the state of a request that a newer one can replace, such as a search while the user types.

/**
 * The answer to the latest request. Starting another aborts the one under way, so the host stops its work and a late
 * answer cannot overwrite a newer one. The last answer stays until the next arrives.
 * @template T
 */
export class LatestRequest {
  /** @type {T | undefined} */
  value;
  /** @type {Error | undefined} */
  error;
  /** @type {string | undefined} */
  #key;
  /** @type {AbortController | undefined} */
  #pending;
  #onSettled;

  /** @param {() => void} onSettled */
  constructor(onSettled) {
    this.#onSettled = onSettled;
  }

  get loading() {
    return this.#pending !== undefined;
  }

  /**
   * Starts a request, unless the latest one had equal inputs.
   * @param {unknown} inputs Anything that can be written as JSON.
   * @param {(signal: AbortSignal) => Promise<T>} load
   */
  async run(inputs, load) {
    const key = JSON.stringify(inputs);
    if (key === this.#key) return;
    this.abort();
    const pending = new AbortController();
    this.#key = key;
    this.#pending = pending;
    this.error = undefined;
    try {
      const value = await load(pending.signal);
      if (pending.signal.aborted) return;
      this.value = value;
    } catch (error) {
      if (pending.signal.aborted) return;
      this.error = /** @type {Error} */ (error);
    }
    this.#pending = undefined;
    this.#onSettled();
  }

  /** Stops the request under way. It, or one that has failed, can then be run again. */
  abort() {
    if (this.#pending || this.error) this.#key = undefined;
    this.#pending?.abort();
    this.#pending = undefined;
    this.error = undefined;
  }
}
