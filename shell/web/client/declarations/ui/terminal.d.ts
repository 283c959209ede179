/**
 * Renders terminal output, for use inside a `<pre>`.
 * @param {string} text
 * @returns {Child}
 */
export function terminalText(text: string): Child;
export type Run = {
    text: string;
    classes: string;
};
import type { Child } from './dom.js';
