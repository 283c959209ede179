/**
 * @param {HTMLElement} element
 * @param {string} css
 */
export function styledRoot(element: HTMLElement, css: string): ShadowRoot;
/** The colours, type and small parts that every view shares. */
export const BASE: CSSStyleSheet;
