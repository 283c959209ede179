// Finds a block in a conversation on the host. The pages that are read for that are not kept.

/** @import { Block } from '../types/model.js' */
/** @import { BlockCache, FetchPage } from './block-cache.js' */

/** The largest page that the host gives. */
const PAGE_SIZE = 1000;

/**
 * Returns the index of the last block that passes a test.
 * @param {FetchPage} fetch
 * @param {BlockCache} cache The search ends when this is closed.
 * @param {(block: Block) => boolean} test
 */
export async function findLastBlock(fetch, cache, test) {
  for (let end = cache.total ?? 0; end > 0 && !cache.isClosed; end -= PAGE_SIZE) {
    const start = Math.max(0, end - PAGE_SIZE);
    const page = await fetch({ start, limit: end - start }).catch(() => undefined);
    if (!page) break;
    const position = page.blocks.findLastIndex(test);
    if (position >= 0) return start + position;
  }
}

/**
 * Returns the index of the first block that passes a test, within one page from `start`.
 * @param {FetchPage} fetch
 * @param {number} start
 * @param {(block: Block) => boolean} test
 */
export async function findNextBlock(fetch, start, test) {
  // It is usually the very first, so that one is fetched alone.
  for (const limit of [1, PAGE_SIZE]) {
    const page = await fetch({ start, limit }).catch(() => undefined);
    const position = page?.blocks.findIndex(test) ?? -1;
    if (page && position >= 0) return page.start + position;
  }
}
