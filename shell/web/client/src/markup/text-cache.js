// Keeps results that are computed from a text, usually by the host: the tree of some Markdown, or the tokens of code.

/**
 * @template T
 * @typedef {object} Entry
 * @property {string} text
 * @property {T} value
 * @property {number} [nextUpdateAt] Set for a text that has grown: when it may be computed again.
 */
/**
 * @template T
 * @typedef {object} Computation
 * @property {(texts: string[]) => Promise<T[]>} compute
 * @property {(text: string) => T | undefined} [computeNow] Gives the result at once, if it can.
 * @property {number} batchLength The total length of the texts in one call of `compute`, unless it has only one.
 * @property {number} lengthPerMs How much of a growing text may be computed for each millisecond that passes.
 */

/** These hold the replies among the blocks that a few open conversations have loaded. */
const MAX_ENTRIES = 5000;
const MAX_TOTAL_LENGTH = 8_000_000;
const MAX_BATCH_TEXTS = 500;
const RETRY_MS = 3000;
/** After this long without a result, a text is shown as it is. */
const SLOW_MS = 1500;

/**
 * A view calls `get` on each draw, and is drawn again after `onChange`. So there is no queue: what is asked for while a
 * request is on its way is asked for again when that has ended, in the form that it has by then.
 *
 * A reply that streams in is a new text on every frame. It is served the result of its start, and is computed again
 * after a pause that grows with its length. So the work in each second has a bound, however long the reply gets.
 * @template T
 */
export class TextCache {
  /** @type {Map<string, Entry<T>>} In the order of their last use. */
  #entries = new Map();
  #totalLength = 0;
  /** @type {Set<string>} */
  #wanted = new Set();
  #isBusy = false;
  /** Whether the last computation has failed or is overdue. */
  #hasFailed = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #pauseTimer;
  #computation;
  #onChange;

  /**
   * @param {Computation<T>} computation
   * @param {() => void} onChange
   */
  constructor(computation, onChange) {
    this.#computation = computation;
    this.#onChange = onChange;
  }

  /**
   * Returns the entry of `text`. If there is none yet, asks for it and returns that of the longest start of `text`.
   * @param {string} text
   * @returns {Entry<T> | undefined}
   */
  get(text) {
    const known = this.#entries.get(text);
    if (known) return this.#store(known);
    const start = this.#longestStart(text);
    const pause = (start?.nextUpdateAt ?? 0) - performance.now();
    if (pause > 0) {
      this.#changeAfter(pause);
      return start;
    }
    const value = this.#computation.computeNow?.(text);
    if (value !== undefined) return this.#replace(start, { text, value });
    this.#request(text);
    // The start must not stand for the whole for long, or the rest of the text would be hidden.
    return this.#hasFailed ? undefined : start;
  }

  /**
   * Computes texts before they are drawn. It never rejects and never waits for long: `get` asks again for what is
   * still missing.
   * @param {string[]} texts
   */
  async preload(texts) {
    const missing = new Set(texts.filter((text) => !this.#entries.has(text)));
    let timer;
    await Promise.race([this.#computeAll(missing), new Promise((done) => (timer = setTimeout(done, SLOW_MS)))]);
    clearTimeout(timer);
  }

  /** @param {Set<string>} texts */
  async #computeAll(texts) {
    try {
      while (texts.size) for (const entry of await this.#computeBatch(texts)) this.#store(entry);
    } catch {
      this.#hasFailed = true;
    }
  }

  /** @param {string} text */
  #request(text) {
    if (this.#isBusy) return;
    // The other views of this frame add their texts before the microtask runs.
    if (!this.#wanted.size) queueMicrotask(() => this.#computeWanted());
    this.#wanted.add(text);
  }

  async #computeWanted() {
    this.#isBusy = true;
    const overdue = setTimeout(() => this.#fail(), SLOW_MS);
    try {
      const entries = await this.#computeBatch(this.#wanted);
      const starts = entries.map(({ text }) => this.#longestStart(text));
      entries.forEach((entry, index) => this.#replace(starts[index], entry));
    } catch {
      this.#fail();
      await new Promise((done) => setTimeout(done, RETRY_MS));
    }
    clearTimeout(overdue);
    this.#wanted.clear();
    this.#isBusy = false;
    this.#onChange();
  }

  #fail() {
    this.#hasFailed = true;
    this.#onChange();
  }

  /**
   * Takes as many texts out of the set as fit in one request, and computes them.
   * @param {Set<string>} texts
   * @returns {Promise<Entry<T>[]>}
   */
  async #computeBatch(texts) {
    const batch = [];
    let length = 0;
    for (const text of texts) {
      length += text.length;
      if (batch.length > 0 && (length > this.#computation.batchLength || batch.length === MAX_BATCH_TEXTS)) break;
      batch.push(text);
      texts.delete(text);
    }
    const values = await this.#computation.compute(batch);
    this.#hasFailed = false;
    return batch.map((text, index) => ({ text, value: values[index] }));
  }

  /** @param {string} text */
  #longestStart(text) {
    let longest;
    for (const entry of this.#entries.values()) {
      const { length } = entry.text;
      if (length < text.length && length > (longest?.text.length ?? 0) && text.startsWith(entry.text)) longest = entry;
    }
    return longest;
  }

  /**
   * Stores an entry, and drops the previous state of the same growing text.
   * @param {Entry<T> | undefined} start
   * @param {Entry<T>} entry
   */
  #replace(start, entry) {
    if (start?.nextUpdateAt !== undefined) this.#delete(start.text);
    if (start) entry.nextUpdateAt = performance.now() + entry.text.length / this.#computation.lengthPerMs;
    return this.#store(entry);
  }

  /** @param {Entry<T>} entry */
  #store(entry) {
    this.#delete(entry.text);
    this.#entries.set(entry.text, entry);
    this.#totalLength += entry.text.length;
    for (const oldest of this.#entries.keys()) {
      if (this.#entries.size <= MAX_ENTRIES && this.#totalLength <= MAX_TOTAL_LENGTH) break;
      this.#delete(oldest);
    }
    return entry;
  }

  /** @param {string} text */
  #delete(text) {
    if (this.#entries.delete(text)) this.#totalLength -= text.length;
  }

  /** @param {number} delay */
  #changeAfter(delay) {
    if (this.#pauseTimer !== undefined) return;
    this.#pauseTimer = setTimeout(() => {
      this.#pauseTimer = undefined;
      this.#onChange();
    }, delay);
  }
}
