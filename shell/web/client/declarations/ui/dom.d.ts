/**
 * Describes an element. Children that are `null`, `undefined`, booleans or empty strings are skipped.
 * @param {string} selector A tag and its classes, such as `span.muted`.
 * @param {Props | null} [props]
 * @param {Child[]} children
 * @returns {View}
 */
export function h(selector: string, props?: Props | null, ...children: Child[]): View;
/**
 * Describes a view that is rebuilt only when one of its inputs changes. `build` must always use the same selector.
 * @param {string} key
 * @param {unknown[]} inputs
 * @param {() => View} build
 * @returns {Memo}
 */
export function memo(key: string, inputs: unknown[], build: () => View): Memo;
/**
 * Whether a result that was computed from `previous` still holds for `inputs`.
 * @param {unknown[]} inputs
 * @param {unknown[] | undefined} previous
 */
export function sameInputs(inputs: unknown[], previous: unknown[] | undefined): boolean;
/** Says that the view being built lacks something that is on its way, so that no `memo` around it keeps it. */
export function markProvisional(): void;
/**
 * Updates the children of `parent` to match the description. Nodes that other code added are kept.
 *
 * An existing node is reused if it has the same selector and `key`. Siblings that share both are matched in order: for
 * example, the second `h('li')` reuses the second `<li>` of the previous render.
 *
 * @param {Element | ShadowRoot} parent
 * @param {Child} children
 */
export function render(parent: Element | ShadowRoot, children: Child): void;
/**
 * Returns a function that schedules `work` for the next frame. Several calls before that frame run `work` only once.
 * @param {() => void} work
 * @returns {() => void}
 */
export function oncePerFrame(work: () => void): () => void;
/**
 * Handles the Up, Down, Page Up, Page Down, Home and End keys by moving the focus within a list of elements.
 * @param {KeyboardEvent} event
 * @param {Iterable<Element>} elements
 */
export function moveFocus(event: KeyboardEvent, elements: Iterable<Element>): void;
/**
 * An element's attributes, by name. Some names are special:
 * - `key` identifies the element among its siblings.
 * - A name that starts with `on`, such as `onclick`, adds an event listener.
 * - A name that starts with a dot, such as `.value`, sets a property.
 * - `style` is an object. It is applied through the CSSOM, which a strict content security policy allows.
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
