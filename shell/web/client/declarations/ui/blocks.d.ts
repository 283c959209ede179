/**
 * Any block but a launch.
 * @param {Block} block
 * @param {BlockOptions} options
 * @returns {Child}
 */
export function blockView(block: Block, options: BlockOptions): Child;
/**
 * A block starts in its usual state, folded or not, and the reader can flip it.
 */
export type BlockOptions = {
    words: Formatter;
    cwd?: string | null;
    toggled: boolean;
    toggle: () => void;
};
import type { Block } from '../../types/model.js';
import type { Child } from './dom.js';
import type { Formatter } from './formatter.js';
