/**
 * @param {Patch} patch
 * @returns {patch is BlockPatch}
 */
export function isBlockPatch(patch: Patch): patch is BlockPatch;
/**
 * Returns the block that results from a patch, or `undefined` if the patch needs another kind of block than `block`.
 * @param {Block | undefined} block The block at the patch's index, if there is one.
 * @param {BlockPatch} patch
 * @returns {Block | undefined}
 */
export function patchedBlock(block: Block | undefined, patch: BlockPatch): Block | undefined;
/**
 * Returns those fields of an agent or a tool call that a patch has left out because they keep their values.
 * @param {Record<string, any>} known
 * @param {string[]} [keys]
 * @returns {{}}
 */
export function keptFields(known: Record<string, any>, keys?: string[]): {};
export type BlockPatch = Extract<Patch, {
    type: "block" | "text" | "textUpdate" | "output" | "toolUpdate";
}>;
import type { Patch } from '../types/model.js';
import type { Block } from '../types/model.js';
