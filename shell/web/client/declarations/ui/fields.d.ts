/**
 * @param {unknown} value
 * @param {string} classes
 * @param {Markup | undefined} markup
 */
export function fieldsView(value: unknown, classes: string, markup: Markup | undefined): import("./dom.js").View;
/**
 * Parses a text that is one compact JSON object or array. Returns nothing if parsing would lose something, as it does
 * with a very large number or a repeated name.
 * @param {string} text
 * @returns {object | undefined}
 */
export function parseStructured(text: string): object | undefined;
import type { Markup } from '../markup/markup.js';
