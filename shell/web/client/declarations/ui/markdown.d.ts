/**
 * Renders Markdown with paragraphs, headings, code blocks, quotes, lists and tables.
 * @param {string} text
 */
export function markdown(text: string): import("./dom.js").View;
/**
 * Tries to parse a block that starts at line `at`. Returns its view and the index of the line after it.
 */
export type BlockParser = (lines: string[], at: number, depth: number) => [Child, number] | undefined;
import type { Child } from './dom.js';
