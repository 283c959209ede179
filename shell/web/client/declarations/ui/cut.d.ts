/**
 * Whether a text has the size and the end that the SDK's cut leaves.
 * @param {string | null | undefined} text
 */
export function looksCut(text: string | null | undefined): boolean;
/**
 * Renders the note below a call's output, if that is cut.
 * @param {ToolBlock} call
 * @param {Details} details
 * @param {Formatter} words
 */
export function outputNote({ output, outputBytes, status }: ToolBlock, details: Details, words: Formatter): false | 0 | import("./dom.js").View | null | undefined;
/**
 * Says how much is missing, such as "12 kB more is not shown."
 * @param {number | null | undefined} bytes
 * @param {Formatter} words
 */
export function missingBytes(bytes: number | null | undefined, words: Formatter): string;
/**
 * Renders `text`, which says what is missing, with the button that loads it. If nothing has it any more, that is said.
 * @param {string} text
 * @param {Details} details
 * @param {Formatter} words
 */
export function cutNote(text: string, { state, load }: Details, words: Formatter): import("./dom.js").View;
/**
 * @param {string} text
 * @param {Child} [button]
 */
export function noteLine(text: string, button?: Child): import("./dom.js").View;
import type { ToolBlock } from './launch.js';
import type { Details } from './call-details.js';
import type { Formatter } from './formatter.js';
import type { Child } from './dom.js';
