/** @type {string} */
export const CONVERSATION_CSS: string;
