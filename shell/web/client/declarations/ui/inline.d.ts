/**
 * Renders inline Markdown. HTML stays text and an image becomes a link, so no script runs and nothing is fetched.
 * @param {string} text
 * @returns {Child[]}
 */
export function inline(text: string): Child[];
/**
 * Renders a link. Only `http` and `https` URLs can be followed; any other target is shown as text.
 * @param {string} href
 * @param {string} label
 */
export function link(href: string, label: string): import("./dom.js").View;
import type { Child } from './dom.js';
