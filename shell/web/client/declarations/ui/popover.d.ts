/**
 * Renders a short text as a button that opens its details. It must not be inside another button or a link.
 * @param {Child} label
 * @param {() => Child} details Called only while the popover is open, again after each render.
 * @param {Props} [props] For the button.
 */
export function infoButton(label: Child, details: () => Child, props?: Props): import("./dom.js").View;
/**
 * Renders names and values in two columns, for a popover. Pairs without a value are left out.
 * @param {[name: string, value: Child][]} pairs
 */
export function detailList(pairs: [name: string, value: Child][]): import("./dom.js").View;
/**
 * Opens or closes the popover of the event's element, which has its content in the property `details`.
 * @param {Event} event
 */
export function togglePopover(event: Event): void;
export type Anchor = HTMLElement & {
    details?: () => Child;
};
export type OpenPopover = {
    anchor: Anchor;
    popover: HTMLElement;
    drawn?: () => Child;
};
import type { Child } from './dom.js';
import type { Props } from './dom.js';
