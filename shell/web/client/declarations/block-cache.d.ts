/** The part of a conversation that is in view, fetched a page at a time and kept current by patches. */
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
     * @param {number} start
     * @param {number} end
     */
    want(start: number, end: number): void;
    /** @param {BlockPatch} patch */
    apply(patch: BlockPatch): void;
    /** Starts again, after a snapshot. */
    reset(): void;
    close(): void;
    #private;
}
export type BlockPatch = Extract<Patch, {
    type: "block" | "text";
}>;
import type { Block } from '../types/model.js';
import type { BlockPage } from '../types/model.js';
import type { Patch } from '../types/model.js';
