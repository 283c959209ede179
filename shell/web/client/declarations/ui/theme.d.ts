/**
 * @param {HTMLElement} element
 * @param {string} css
 */
export function attachStyledShadow(element: HTMLElement, css: string): ShadowRoot;
/** The colours, type and small parts that every view shares. */
export const BASE_SHEET: CSSStyleSheet;
