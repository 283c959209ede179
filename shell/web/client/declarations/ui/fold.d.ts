/**
 * @param {Child} line
 * @param {boolean} open
 * @param {{ toggle: () => void }} options
 * @param {() => Child} body
 */
export function collapsible(line: Child, open: boolean, { toggle }: {
    toggle: () => void;
}, body: () => Child): (false | import("./dom.js").View)[];
import type { Child } from './dom.js';
