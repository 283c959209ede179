/**
 * @param {ToolBlock} call
 * @param {BlockOptions} options
 */
export function toolView(call: ToolBlock, options: BlockOptions): (false | import("./dom.js").View)[];
import type { ToolBlock } from './launch.js';
import type { BlockOptions } from './blocks.js';
