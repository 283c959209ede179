/**
 * @param {Diff} diff
 * @returns {Changes} Without `counts` if they are unknown.
 */
export function changesOf(diff: Diff): Changes;
/**
 * @param {DiffLine[]} lines
 * @param {DiffLine['sign']} sign
 */
export function countSign(lines: DiffLine[], sign: DiffLine["sign"]): number;
export type DiffLine = {
    /**
     * `@` starts a hunk, and the last two head a whole text.
     */
    sign: "+" | "-" | " " | "@" | "before" | "after";
    text: string;
    /**
     * The line's number in the new file, or in the old one if it is removed.
     */
    number?: number | undefined;
};
export type Changes = {
    lines: DiffLine[];
    counts?: {
        added: number;
        removed: number;
    };
    isCut: boolean;
};
import type { Diff } from '../../types/model.js';
