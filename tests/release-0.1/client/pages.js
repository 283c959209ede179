/** @import { Block, BlockPage, Patch } from '../types/model.js' */
/** @typedef {Extract<Patch, { type: 'block' | 'text' }>} BlockPatch */

const PAGE = 100;
/** Blocks that are kept on each side of those in view. */
const KEPT = 2000;
const RETRY_MS = 1500;

/** The part of a conversation that is in view, fetched a page at a time and kept current by patches. */
export class Pages {
  /** @type {number | undefined} */
  total;
  /** @type {Map<number, { block: Block, seq: number }>} */
  #held = new Map();
  /** @type {Map<number, { block: Block }>} What a snapshot made void stays in view until its replacement has come. */
  #stale = new Map();
  /** @type {BlockPatch[] | undefined} The patches since the page that is on its way was asked for. */
  #meanwhile;
  #counted = false;
  #closed = false;
  #wanted = [0, 0];
  #fetch;
  #changed;

  /**
   * @param {(range: { start?: number, limit: number }) => Promise<BlockPage>} fetch
   * @param {() => void} changed
   */
  constructor(fetch, changed) {
    this.#fetch = fetch;
    this.#changed = changed;
  }

  /** @param {number} index */
  at(index) {
    return (this.#held.get(index) ?? this.#stale.get(index))?.block;
  }

  /**
   * @param {number} start
   * @param {number} end
   */
  want(start, end) {
    this.#wanted = [start, end];
    this.#load();
  }

  /** @param {BlockPatch} patch */
  apply(patch) {
    this.#meanwhile?.push(patch);
    this.#put(patch);
  }

  /** Starts again, after a snapshot. */
  reset() {
    if (this.#held.size) this.#stale = this.#held;
    this.#held = new Map();
    this.#meanwhile = undefined;
    this.#counted = false;
    this.#load();
  }

  close() {
    this.#closed = true;
  }

  /** @param {BlockPatch} patch */
  #put(patch) {
    const { index, seq } = patch;
    const held = this.#held.get(index);
    if (this.#counted) this.total = Math.max(this.total ?? 0, index + 1);
    if (held && held.seq >= seq) return;
    if (patch.type === 'block') {
      this.#held.set(index, { block: patch.block, seq });
    } else if (held && 'text' in held.block) {
      this.#held.set(index, { block: { ...held.block, text: held.block.text + patch.append }, seq });
    }
  }

  /** The next page to ask for. The first is the last one, which also tells how many blocks there are. */
  #missing() {
    if (!this.#counted) return { limit: PAGE };
    const [start, end] = this.#wanted;
    for (let index = start; index < Math.min(end, this.total ?? 0); index++) {
      if (!this.#held.has(index)) return { start: index - (index % PAGE), limit: PAGE };
    }
  }

  async #load() {
    const range = !this.#meanwhile && !this.#closed && this.#missing();
    if (!range) return;
    /** @type {BlockPatch[]} */
    const meanwhile = (this.#meanwhile = []);
    // The stream reports a lost connection, so a page that fails only has to be tried again.
    const page = await this.#fetch(range).catch(() => undefined);
    const fruitless = !page || (this.#counted && !page.blocks.length);
    if (fruitless) await new Promise((done) => setTimeout(done, RETRY_MS));
    if (this.#meanwhile !== meanwhile) return;
    this.#meanwhile = undefined;
    if (page) this.#store(page, meanwhile);
    this.#load();
  }

  /**
   * @param {BlockPage} page
   * @param {BlockPatch[]} meanwhile
   */
  #store({ start, total, seq, blocks }, meanwhile) {
    this.total = this.#counted ? Math.max(this.total ?? 0, total) : total;
    this.#counted = true;
    const [first, last] = this.#wanted;
    for (const index of this.#held.keys()) if (index < first - KEPT || index > last + KEPT) this.#held.delete(index);
    blocks.forEach((block, place) => {
      if ((this.#held.get(start + place)?.seq ?? 0) <= seq) this.#held.set(start + place, { block, seq });
    });
    for (const patch of meanwhile) this.#put(patch);
    this.#changed();
  }
}
