/**
 * The loaded blocks of one conversation, by index.
 *
 * Pages and patches arrive over different connections, so they can overlap. Each cached block therefore has the
 * sequence number (`seq`) of its last change, and a patch applies only if its number is higher. For example, if patches
 * 5 and 6 arrive while a page is loading, and the page has `seq` 5, only patch 6 is applied to that page.
 */
export class BlockCache {
    /**
     * @param {(range: { start?: number, limit: number }) => Promise<BlockPage>} fetch
     * @param {() => void} onChange
     */
    constructor(fetch: (range: {
        start?: number;
        limit: number;
    }) => Promise<BlockPage>, onChange: () => void);
    /** @type {number | undefined} */
    total: number | undefined;
    /** @param {number} index */
    at(index: number): Block | undefined;
    /**
     * Sets the visible range, and starts to load any blocks that are missing from it.
     * @param {number} start
     * @param {number} end
     */
    want(start: number, end: number): void;
    /**
     * Returns the index of the last block that passes a test. The pages that it reads for that are not kept.
     * @param {(block: Block) => boolean} test
     */
    findLast(test: (block: Block) => boolean): Promise<number | undefined>;
    /**
     * Returns the index of the first block that passes a test, within one page from `start`.
     * @param {number} start
     * @param {(block: Block) => boolean} test
     */
    findNext(start: number, test: (block: Block) => boolean): Promise<number | undefined>;
    /** @param {BlockPatch} patch */
    apply(patch: BlockPatch): void;
    /** Reloads the conversation. Call it after a snapshot, which invalidates all cached blocks. */
    reset(): void;
    close(): void;
    #private;
}
import type { Block } from '../types/model.js';
import type { BlockPatch } from './block-patch.js';
import type { BlockPage } from '../types/model.js';
