/**
 * Any block but a launch.
 * @param {Block} block
 * @param {Setting} setting
 * @returns {Child}
 */
export function blockView(block: Block, setting: Setting): Child;
/**
 * A block starts in its usual state, folded or not, and the reader can flip it.
 */
export type Setting = {
    words: Words;
    cwd?: string | null;
    flipped: boolean;
    flip: () => void;
};
import type { Block } from '../../types/model.js';
import type { Child } from './dom.js';
import type { Words } from './words.js';
