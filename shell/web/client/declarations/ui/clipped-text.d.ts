/**
 * Renders text on one line. While it is cut off, it is a button that shows all of it. It must not be inside another
 * button or a link.
 * @param {string} text
 * @param {string} [classes]
 */
export function clippedText(text: string, classes?: string): import("./dom.js").View;
