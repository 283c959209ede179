/**
 * Returns the index of the last block that passes a test.
 * @param {FetchPage} fetch
 * @param {BlockCache} cache The search ends when this is closed.
 * @param {(block: Block) => boolean} test
 */
export function findLastBlock(fetch: FetchPage, cache: BlockCache, test: (block: Block) => boolean): Promise<number | undefined>;
/**
 * Returns the index of the first block that passes a test, within one page from `start`.
 * @param {FetchPage} fetch
 * @param {number} start
 * @param {(block: Block) => boolean} test
 */
export function findNextBlock(fetch: FetchPage, start: number, test: (block: Block) => boolean): Promise<number | undefined>;
import type { FetchPage } from './block-cache.js';
import type { BlockCache } from './block-cache.js';
import type { Block } from '../types/model.js';
