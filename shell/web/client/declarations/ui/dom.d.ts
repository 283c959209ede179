/**
 * @param {string} selector A tag and its classes, such as `span.muted`.
 * @param {Props | null} [props]
 * @param {Child[]} children
 * @returns {View}
 */
export function h(selector: string, props?: Props | null, ...children: Child[]): View;
/**
 * A view that is built again only when one of its inputs changes. It must always have the same selector.
 * @param {string} key
 * @param {unknown[]} inputs
 * @param {() => View} build
 * @returns {Memo}
 */
export function memo(key: string, inputs: unknown[], build: () => View): Memo;
/**
 * Makes the parent's children match. Those that others put there stay.
 * @param {Element | ShadowRoot} parent
 * @param {Child} children
 */
export function render(parent: Element | ShadowRoot, children: Child): void;
/**
 * Returns a function that calls `work` before the next frame, once however often it is asked.
 * @param {() => void} work
 * @returns {() => void}
 */
export function oncePerFrame(work: () => void): () => void;
/**
 * Answers the arrow keys, Home and End by moving the focus within a list.
 * @param {KeyboardEvent} event
 * @param {Iterable<Element>} elements
 */
export function moveFocus(event: KeyboardEvent, elements: Iterable<Element>): void;
/**
 * Attributes by name, and: `key` for identity among siblings, `onclick` and so on for handlers, `.name` for properties,
 * and `style` as an object, which goes through the CSSOM and so passes a strict content security policy.
 */
export type Props = Record<string, any>;
export type View = {
    selector: string;
    props: Props;
    children: Child[];
};
export type Memo = {
    key: string;
    inputs: unknown[];
    build: () => View;
};
export type Child = View | Memo | string | number | boolean | null | undefined | Children;
export type Children = Child[];
