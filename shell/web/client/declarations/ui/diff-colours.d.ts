/**
 * Returns the content of each line.
 * @param {DiffLine[]} lines
 * @param {string} path
 * @param {Markup | undefined} markup
 * @returns {Child[]}
 */
export function colouredDiff(lines: DiffLine[], path: string, markup: Markup | undefined): Child[];
import type { DiffLine } from './diff-lines.js';
import type { Markup } from '../markup/markup.js';
import type { Child } from './dom.js';
