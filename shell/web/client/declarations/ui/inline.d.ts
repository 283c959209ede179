/**
 * Renders inline Markdown. HTML stays text and an image becomes a link, so no script runs and nothing is fetched.
 * @param {string} text
 * @returns {Child[]}
 */
export function inline(text: string): Child[];
import type { Child } from './dom.js';
