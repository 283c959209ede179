/**
 * The Markdown that agents write: paragraphs, headings, code, quotes, lists and tables.
 * @param {string} text
 */
export function markdown(text: string): import("./dom.js").View;
export type BlockParser = (lines: string[], at: number, depth: number) => [Child, number] | undefined;
import type { Child } from './dom.js';
