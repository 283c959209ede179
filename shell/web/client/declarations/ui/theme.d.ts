/** Returns the style sheet that every view shares. It is created on first use, because a server has no such class. */
export function baseSheet(): CSSStyleSheet;
/**
 * Attaches a shadow root that uses the base styles and `css`.
 * @param {HTMLElement} element
 * @param {string} css
 */
export function attachStyledShadow(element: HTMLElement, css: string): ShadowRoot;
