/**
 * A decorative icon. A name that has none gets a neutral one.
 * @param {string} name
 */
export function icon(name: string): import("./dom.js").View;
/**
 * The icon of a status, in its colour. It turns while there is work.
 * @param {string} state An agent's, call's or task's status, or a disabled control's reason.
 */
export function statusIcon(state: string): import("./dom.js").View;
