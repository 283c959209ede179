/**
 * @param {ToolBlock} call
 * @param {BlockOptions} options
 */
export function toolView(call: ToolBlock, options: BlockOptions): (false | import("./dom.js").View)[];
/**
 * @param {string} output
 * @param {ToolBlock} call
 * @param {BlockOptions} options
 */
export function outputView(output: string, { toolKind }: ToolBlock, { markup }: BlockOptions): import("./dom.js").View;
/**
 * Renders the button that shows all of a call's arguments, and then those. Nothing if the store cannot give them.
 * @param {ToolBlock} call
 * @param {BlockOptions} options
 */
export function fullInput(call: ToolBlock, { words, markup, details }: BlockOptions): import("./dom.js").View | import("./dom.js").View[] | null;
import type { ToolBlock } from './launch.js';
import type { BlockOptions } from './blocks.js';
