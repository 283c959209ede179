/**
 * Attaches a shadow root that uses the base styles and `css`.
 * @param {HTMLElement} element
 * @param {string} css
 */
export function attachStyledShadow(element: HTMLElement, css: string): ShadowRoot;
/** The style sheet that every view shares: colours, typography and small components. */
export const BASE_SHEET: CSSStyleSheet;
