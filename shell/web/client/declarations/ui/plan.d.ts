/**
 * @param {Extract<Block, { kind: 'plan' }>} block
 * @param {BlockOptions} options
 */
export function planView({ entries, markdown: text }: Extract<Block, {
    kind: "plan";
}>, { words, markup }: BlockOptions): (false | "" | import("./dom.js").View | null | undefined)[];
import type { Block } from '../../types/model.js';
import type { BlockOptions } from './blocks.js';
