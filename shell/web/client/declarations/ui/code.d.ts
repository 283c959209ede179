/**
 * Renders code, for use inside a `<pre>`.
 * @param {string} text
 * @param {string | undefined} language A language's name, an extension or a file's path.
 * @param {Markup | undefined} markup
 * @returns {Child[]}
 */
export function code(text: string, language: string | undefined, markup: Markup | undefined): Child[];
/**
 * Renders lines that follow each other in one file, and returns the content of each.
 * @param {string[]} lines Without their line breaks.
 * @param {string | undefined} language
 * @param {Markup | undefined} markup
 * @returns {Child[][]}
 */
export function codeLines(lines: string[], language: string | undefined, markup: Markup | undefined): Child[][];
/**
 * Returns the tokens that are known so far. If more will come, the view is built again.
 * @param {string} text
 * @param {string | undefined} language
 * @param {Markup | undefined} markup
 */
export function tokensOf(text: string, language: string | undefined, markup: Markup | undefined): Tokens;
/**
 * @param {string[]} lines
 * @param {Tokens} tokens Those of the lines joined by line breaks. A token can span several lines.
 * @returns {Child[][]}
 */
export function colouredLines(lines: string[], tokens: Tokens): Child[][];
import type { Markup } from '../markup/markup.js';
import type { Child } from './dom.js';
import type { Tokens } from '../markup/markup.js';
