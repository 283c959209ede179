/**
 * The loaded blocks of one conversation, by index.
 *
 * Pages and patches arrive over different connections, so they can overlap. Each cached block therefore has the
 * sequence number (`seq`) of its last change, and a patch applies only if its number is higher. For example, if patches
 * 5 and 6 arrive while a page is loading, and the page has `seq` 5, only patch 6 is applied to that page.
 */
export class BlockCache {
    /**
     * @param {FetchPage} fetch
     * @param {() => void} onChange
     */
    constructor(fetch: FetchPage, onChange: () => void);
    /** @type {number | undefined} */
    total: number | undefined;
    isClosed: boolean;
    /** @param {number} index */
    at(index: number): Block | undefined;
    /**
     * Sets the visible range, and starts to load any blocks that are missing from it.
     * @param {number} start
     * @param {number} end
     */
    want(start: number, end: number): void;
    /** @param {BlockPatch} patch */
    apply(patch: BlockPatch): void;
    /** Reloads the conversation. Call it after a snapshot, which invalidates all cached blocks. */
    reset(): void;
    close(): void;
    #private;
}
export type FetchPage = (range: {
    start?: number;
    limit: number;
}) => Promise<BlockPage>;
import type { Block } from '../types/model.js';
import type { BlockPatch } from './block-patch.js';
import type { BlockPage } from '../types/model.js';
