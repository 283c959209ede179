/**
 * Renders Markdown. If its tree has not arrived yet, the view must be drawn again when `markup` emits `change`.
 * @param {string} text
 * @param {Markup | undefined} markup Without one, the text is shown unparsed.
 * @param {number} [limit] How many characters to show, followed by an ellipsis. The default is all.
 */
export function markdown(text: string, markup: Markup | undefined, limit?: number): import("./dom.js").View;
export type Attributes = {
    href?: string;
    start?: number;
    align?: string;
    language?: string;
    tokens?: number[];
};
import type { Markup } from '../markup/markup.js';
