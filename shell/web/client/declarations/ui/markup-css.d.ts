/** @type {string} */
export const MARKUP_CSS: string;
