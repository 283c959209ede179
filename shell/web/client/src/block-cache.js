/** @import { Block, BlockPage, Patch } from '../types/model.js' */
/** @typedef {Extract<Patch, { type: 'block' | 'text' }>} BlockPatch */

const PAGE_SIZE = 100;
/** Blocks that are kept on each side of those in view. */
const RETAINED_BLOCKS = 2000;
const RETRY_MS = 1500;

/** The part of a conversation that is in view, fetched a page at a time and kept current by patches. */
export class BlockCache {
  /** @type {number | undefined} */
  total;
  /** @type {Map<number, { block: Block, seq: number }>} */
  #blocks = new Map();
  /** @type {Map<number, { block: Block }>} What a snapshot made void stays in view until its replacement has come. */
  #stale = new Map();
  /** @type {BlockPatch[] | undefined} The patches since the page that is on its way was asked for. */
  #pendingPatches;
  #totalKnown = false;
  #closed = false;
  #wantedRange = [0, 0];
  #fetch;
  #onChange;

  /**
   * @param {(range: { start?: number, limit: number }) => Promise<BlockPage>} fetch
   * @param {() => void} onChange
   */
  constructor(fetch, onChange) {
    this.#fetch = fetch;
    this.#onChange = onChange;
  }

  /** @param {number} index */
  at(index) {
    return (this.#blocks.get(index) ?? this.#stale.get(index))?.block;
  }

  /**
   * @param {number} start
   * @param {number} end
   */
  want(start, end) {
    this.#wantedRange = [start, end];
    this.#load();
  }

  /** @param {BlockPatch} patch */
  apply(patch) {
    this.#pendingPatches?.push(patch);
    this.#applyToCache(patch);
  }

  /** Starts again, after a snapshot. */
  reset() {
    if (this.#blocks.size) this.#stale = this.#blocks;
    this.#blocks = new Map();
    this.#pendingPatches = undefined;
    this.#totalKnown = false;
    this.#load();
  }

  close() {
    this.#closed = true;
  }

  /** @param {BlockPatch} patch */
  #applyToCache(patch) {
    const { index, seq } = patch;
    const cached = this.#blocks.get(index);
    if (this.#totalKnown) this.total = Math.max(this.total ?? 0, index + 1);
    if (cached && cached.seq >= seq) return;
    if (patch.type === 'block') {
      this.#blocks.set(index, { block: patch.block, seq });
    } else if (cached && 'text' in cached.block) {
      this.#blocks.set(index, { block: { ...cached.block, text: cached.block.text + patch.append }, seq });
    }
  }

  /** The next page to ask for. The first is the last one, which also tells how many blocks there are. */
  #nextMissingRange() {
    if (!this.#totalKnown) return { limit: PAGE_SIZE };
    const [start, end] = this.#wantedRange;
    for (let index = start; index < Math.min(end, this.total ?? 0); index++) {
      if (!this.#blocks.has(index)) return { start: index - (index % PAGE_SIZE), limit: PAGE_SIZE };
    }
  }

  async #load() {
    const range = !this.#pendingPatches && !this.#closed && this.#nextMissingRange();
    if (!range) return;
    /** @type {BlockPatch[]} */
    const pendingPatches = (this.#pendingPatches = []);
    // The stream reports a lost connection, so a page that fails only has to be tried again.
    const page = await this.#fetch(range).catch(() => undefined);
    const empty = !page || (this.#totalKnown && !page.blocks.length);
    if (empty) await new Promise((done) => setTimeout(done, RETRY_MS));
    if (this.#pendingPatches !== pendingPatches) return;
    this.#pendingPatches = undefined;
    if (page) this.#storePage(page, pendingPatches);
    this.#load();
  }

  /**
   * @param {BlockPage} page
   * @param {BlockPatch[]} pendingPatches
   */
  #storePage({ start, total, seq, blocks }, pendingPatches) {
    this.total = this.#totalKnown ? Math.max(this.total ?? 0, total) : total;
    this.#totalKnown = true;
    const [first, last] = this.#wantedRange;
    for (const index of this.#blocks.keys())
      if (index < first - RETAINED_BLOCKS || index > last + RETAINED_BLOCKS) this.#blocks.delete(index);
    blocks.forEach((block, offset) => {
      if ((this.#blocks.get(start + offset)?.seq ?? 0) <= seq) this.#blocks.set(start + offset, { block, seq });
    });
    for (const patch of pendingPatches) this.#applyToCache(patch);
    this.#onChange();
  }
}
