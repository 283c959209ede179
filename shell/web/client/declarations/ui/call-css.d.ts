/** @type {string} */
export const CALL_CSS: string;
