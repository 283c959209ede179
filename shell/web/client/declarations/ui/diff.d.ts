/**
 * Renders the numbers of added and removed lines, such as "+3 −1".
 * @param {Diff[]} diffs
 */
export function diffCounts(diffs: Diff[]): (false | import("./dom.js").View)[];
/**
 * @param {Diff} diff
 * @param {string} heading
 */
export function diffView(diff: Diff, heading: string): import("./dom.js").View;
export type DiffLine = {
    sign: string;
    text: string;
};
import type { Diff } from '../../types/model.js';
