/**
 * Renders what a user typed, or what was sent to an agent in a user's place. It is not Markdown, so every character
 * and all white space are kept.
 * @param {string} text
 */
export function typedText(text: string): import("./dom.js").View;
/**
 * Renders text in which web addresses can be followed.
 * @param {string} text
 * @returns {Child[]}
 */
export function withLinks(text: string): Child[];
/**
 * Renders a link. Only `http` and `https` URLs can be followed; any other target is shown as text, on request if
 * the label is not the target itself.
 * @param {string} href
 * @param {Child} label
 */
export function link(href: string, label: Child): import("./dom.js").View;
import type { Child } from './dom.js';
