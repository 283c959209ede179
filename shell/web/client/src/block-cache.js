// Caches the blocks of one agent's conversation. A conversation can be very long, so blocks are fetched one page at a
// time as they come into view, and patches from the event stream keep them up to date.

/** @import { Block, BlockPage } from '../types/model.js' */
/** @import { BlockPatch } from './block-patch.js' */
import { patchedBlock } from './block-patch.js';

/** @typedef {(range: { start?: number, limit: number }) => Promise<BlockPage>} FetchPage */

const PAGE_SIZE = 100;
/** How many blocks stay in the cache on each side of the visible range, and at the conversation's end. */
const RETAINED_BLOCKS = 2000;
const RETRY_MS = 1500;

/**
 * The loaded blocks of one conversation, by index.
 *
 * Pages and patches arrive over different connections, so they can overlap. Each cached block therefore has the
 * sequence number (`seq`) of its last change, and a patch applies only if its number is higher. For example, if patches
 * 5 and 6 arrive while a page is loading, and the page has `seq` 5, only patch 6 is applied to that page.
 */
export class BlockCache {
  /** @type {number | undefined} */
  total;
  isClosed = false;
  /** @type {Map<number, { block: Block, seq: number }>} */
  #blocks = new Map();
  /** @type {Map<number, { block: Block }>} Blocks from before a snapshot. They are shown until new ones load. */
  #stale = new Map();
  /** @type {BlockPatch[] | undefined} The patches received since the current request began. Unset when idle. */
  #pendingPatches;
  #totalKnown = false;
  #wantedRange = [0, 0];
  #fetch;
  #onChange;

  /**
   * @param {FetchPage} fetch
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
   * Sets the visible range, and starts to load any blocks that are missing from it.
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
    const [start, end] = this.#wantedRange;
    // The limit is well above what is retained, so that most patches do not go through the whole cache.
    if (this.#blocks.size > end - start + 4 * RETAINED_BLOCKS) this.#dropDistantBlocks();
  }

  /** Reloads the conversation. Call it after a snapshot, which invalidates all cached blocks. */
  reset() {
    if (this.#blocks.size) this.#stale = this.#blocks;
    this.#blocks = new Map();
    this.#pendingPatches = undefined;
    this.#totalKnown = false;
    this.#load();
  }

  close() {
    this.isClosed = true;
  }

  /** @param {BlockPatch} patch */
  #applyToCache(patch) {
    const { index, seq } = patch;
    const cached = this.#blocks.get(index);
    if (this.#totalKnown) this.total = Math.max(this.total ?? 0, index + 1);
    if (cached && cached.seq >= seq) return;
    const block = patchedBlock(cached?.block, patch);
    if (block) this.#blocks.set(index, { block, seq });
  }

  #dropDistantBlocks() {
    const [start, end] = this.#wantedRange;
    for (const index of this.#blocks.keys()) {
      const isNearView = index >= start - RETAINED_BLOCKS && index <= end + RETAINED_BLOCKS;
      const isNearEnd = index >= (this.total ?? Infinity) - RETAINED_BLOCKS;
      if (!isNearView && !isNearEnd) this.#blocks.delete(index);
    }
  }

  /** Returns the next page to fetch, if any. The last page comes first, because its response also gives the total. */
  #nextMissingRange() {
    if (!this.#totalKnown) return { limit: PAGE_SIZE };
    const [start, end] = this.#wantedRange;
    for (let index = start; index < Math.min(end, this.total ?? 0); index++) {
      if (!this.#blocks.has(index)) return { start: index - (index % PAGE_SIZE), limit: PAGE_SIZE };
    }
  }

  async #load() {
    if (this.#pendingPatches || this.isClosed) return;
    const range = this.#nextMissingRange();
    if (!range) return;
    /** @type {BlockPatch[]} */
    const pendingPatches = [];
    this.#pendingPatches = pendingPatches;
    // The subscription reports a failed request, so here it only needs a retry.
    const page = await this.#fetch(range).catch(() => undefined);
    const empty = !page || (this.#totalKnown && !page.blocks.length);
    if (empty) await new Promise((done) => setTimeout(done, RETRY_MS));
    // `reset` was called during the request, so this page is out of date.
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
    this.#dropDistantBlocks();
    blocks.forEach((block, offset) => {
      if ((this.#blocks.get(start + offset)?.seq ?? 0) <= seq) this.#blocks.set(start + offset, { block, seq });
    });
    for (const patch of pendingPatches) this.#applyToCache(patch);
    this.#onChange();
  }
}
