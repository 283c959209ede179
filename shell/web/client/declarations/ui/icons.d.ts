/**
 * Renders a decorative icon. An unknown name gets a generic icon.
 * @param {string} name
 */
export function icon(name: string): import("./dom.js").View;
/**
 * Renders the icon of a status in that status's colour. The icon spins for `running` and `creating`.
 * @param {string} state The status of an agent, call or task, or the reason why a button is disabled.
 */
export function statusIcon(state: string): import("./dom.js").View;
