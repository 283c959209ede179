/**
 * Renders the numbers of added and removed lines, such as "+3 −1". There are none unless those of all diffs are known.
 * @param {Diff[]} diffs
 */
export function diffCounts(diffs: Diff[]): false | import("./dom.js").View[] | null;
/**
 * Renders a call's diffs.
 * @param {Diff[]} diffs
 * @param {BlockOptions} options
 */
export function diffViews(diffs: Diff[], options: BlockOptions): import("./dom.js").View[];
/**
 * Returns `path` relative to `cwd` if it is inside that directory, and unchanged otherwise.
 * @param {string} path
 * @param {BlockOptions['cwd']} cwd
 */
export function relativePath(path: string, cwd: BlockOptions["cwd"]): string;
import type { Diff } from '../../types/model.js';
import type { BlockOptions } from './blocks.js';
