/**
 * `shell/src/export/trees.rs` must choose the same text.
 * @param {Block} block
 */
export function markdownOf(block: Block): string | null | undefined;
import type { Block } from '../../types/model.js';
