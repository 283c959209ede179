/**
 * Renders any block that is neither a launch nor a plan.
 * @param {Block} block
 * @param {BlockOptions} options
 * @returns {Child}
 */
export function blockView(block: Block, options: BlockOptions): Child;
/**
 * Each block is either collapsed or expanded by default. `toggled` is true if the user has chosen the other state.
 * `draft` is given if the block is a request that the user can answer here.
 */
export type BlockOptions = {
    words: Formatter;
    markup?: Markup | undefined;
    cwd?: string | null | undefined;
    toggled: boolean;
    toggle: () => void;
    details: Details;
    draft?: Draft | undefined;
    /**
     * Whether the next block is a request that shows this tool call's questions.
     */
    isAskedBelow?: boolean | undefined;
    /**
     * Whether this tool call waits for the user's permission or answer.
     */
    isWaiting?: boolean | undefined;
};
import type { Block } from '../../types/model.js';
import type { Child } from './dom.js';
import type { Formatter } from './formatter.js';
import type { Markup } from '../markup/markup.js';
import type { Details } from './call-details.js';
import type { Draft } from './answer.js';
