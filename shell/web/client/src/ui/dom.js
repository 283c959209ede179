// A minimal virtual DOM. `h` describes an element, and `render` updates the page in place to match, so that focus,
// selection and scroll position survive an update. Strings only become text nodes or attribute values, and are never
// parsed as HTML. Terminal escape sequences are removed from them here, so that no view can forget it.

/**
 * An element's attributes, by name. Some names are special:
 * - `key` identifies the element among its siblings.
 * - A name that starts with `on`, such as `onclick`, adds an event listener.
 * - A name that starts with a dot, such as `.value`, sets a property.
 * - `style` is an object. It is applied through the CSSOM, which a strict content security policy allows.
 * @typedef {Record<string, any>} Props
 */
/** @typedef {{ selector: string, props: Props, children: Child[] }} View */
/** @typedef {{ key: string, inputs: unknown[], build: () => View }} Memo */
/** @typedef {View | Memo | string | number | boolean | null | undefined | Children} Child */
/** @typedef {Child[]} Children */
import { withoutEscapes } from './escapes.js';

const SVG_TAGS = new Set(['svg', 'path']);
const READABLE_ATTRIBUTES = new Set(['title', 'alt', 'aria-label', 'aria-description', 'placeholder']);

/** @type {WeakMap<Node, { key: string, props: Props, inputs?: unknown[], hasChildren?: boolean }>} */
const nodeStates = new WeakMap();
/** How often `markProvisional` has been called. A memo compares it before and after it is built. */
let provisionalCount = 0;

/**
 * Describes an element. Children that are `null`, `undefined`, booleans or empty strings are skipped.
 * @param {string} selector A tag and its classes, such as `span.muted`.
 * @param {Props | null} [props]
 * @param {Child[]} children
 * @returns {View}
 */
export function h(selector, props, ...children) {
  return { selector, props: props ?? {}, children };
}

/**
 * Describes a view that is rebuilt only when one of its inputs changes. `build` must always use the same selector.
 * @param {string} key
 * @param {unknown[]} inputs
 * @param {() => View} build
 * @returns {Memo}
 */
export function memo(key, inputs, build) {
  return { key, inputs, build };
}

/**
 * Whether a result that was computed from `previous` still holds for `inputs`.
 * @param {unknown[]} inputs
 * @param {unknown[] | undefined} previous
 */
export function sameInputs(inputs, previous) {
  return inputs.length === previous?.length && inputs.every((input, index) => input === previous[index]);
}

/** Says that the view being built lacks something that is on its way, so that no `memo` around it keeps it. */
export function markProvisional() {
  provisionalCount++;
}

/**
 * Updates the children of `parent` to match the description. Nodes that other code added are kept.
 *
 * An existing node is reused if it has the same selector and `key`. Siblings that share both are matched in order: for
 * example, the second `h('li')` reuses the second `<li>` of the previous render.
 *
 * @param {Element | ShadowRoot} parent
 * @param {Child} children
 */
export function render(parent, children) {
  /** @type {Map<string | undefined, ChildNode>} */
  const old = new Map();
  for (const node of parent.childNodes) if (nodeStates.has(node)) old.set(nodeStates.get(node)?.key, node);
  /** @type {Map<string, number>} */
  const occurrences = new Map();
  const nodes = flatten(children, []).map((child) => {
    const name = nameOf(child);
    occurrences.set(name, (occurrences.get(name) ?? 0) + 1);
    const key = `${occurrences.get(name)} ${name}`;
    const node = old.get(key);
    old.delete(key);
    return typeof child === 'string' ? drawText(node, key, withoutEscapes(child)) : draw(node, key, child);
  });
  for (const node of old.values()) node.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = node.nextSibling;
    else move(parent, node, next);
  }
}

/** @param {View | Memo | string} child */
function nameOf(child) {
  if (typeof child === 'string') return '';
  if ('build' in child) return `:${child.key}`;
  return `${child.selector} ${child.props.key ?? ''}`;
}

/**
 * @param {Child} child
 * @param {(View | Memo | string)[]} list
 */
function flatten(child, list) {
  if (Array.isArray(child)) for (const each of child) flatten(each, list);
  else if (typeof child === 'number') list.push(String(child));
  else if (child && child !== true) list.push(child);
  return list;
}

/**
 * @param {Node & { moveBefore?: Node['insertBefore'] }} parent
 * @param {Node} node
 * @param {Node | null} next
 */
function move(parent, node, next) {
  // Unlike `insertBefore`, `moveBefore` keeps the focus inside the element that moves.
  if (parent.moveBefore && node.isConnected) parent.moveBefore(node, next);
  else parent.insertBefore(node, next);
}

/**
 * @param {ChildNode | undefined} node
 * @param {string} key
 * @param {string} text
 */
function drawText(node, key, text) {
  if (!node) {
    node = new Text(text);
    nodeStates.set(node, { key, props: {} });
  } else if (node.nodeValue !== text) {
    node.nodeValue = text;
  }
  return node;
}

/**
 * @param {ChildNode | undefined} node
 * @param {string} key
 * @param {View | Memo} child
 */
function draw(node, key, child) {
  const previous = node && nodeStates.get(node);
  const inputs = 'build' in child ? child.inputs : undefined;
  if (node && inputs && sameInputs(inputs, previous?.inputs)) return node;
  const provisionalBefore = provisionalCount;
  const view = 'build' in child ? child.build() : child;
  const [tag, ...classes] = view.selector.split('.');
  const element = /** @type {HTMLElement} */ (node ?? create(tag));
  /** @type {Props} */
  const props = { ...view.props, class: [...classes, view.props.class].filter(Boolean).join(' ') || null };
  // If the description has no children, do not touch the children that other code has rendered into the element.
  const hasChildren = view.children.length > 0;
  if (hasChildren || previous?.hasChildren) render(element, view.children);
  for (const name in { ...previous?.props, ...props }) {
    if (props[name] !== previous?.props[name]) setProp(element, name, props[name], previous?.props[name]);
  }
  const isFinal = provisionalCount === provisionalBefore;
  nodeStates.set(element, { key, props, inputs: isFinal ? inputs : undefined, hasChildren });
  return element;
}

/** @param {string} tag */
function create(tag) {
  return SVG_TAGS.has(tag) ? document.createElementNS('http://www.w3.org/2000/svg', tag) : document.createElement(tag);
}

/**
 * @param {HTMLElement} element
 * @param {string} name
 * @param {any} value
 * @param {any} previousValue
 */
function setProp(element, name, value, previousValue) {
  if (name === 'key') return;
  if (name === 'style') {
    for (const property in { ...previousValue, ...value }) element.style.setProperty(property, value?.[property] ?? '');
  } else if (name.startsWith('.')) {
    Reflect.set(element, name.slice(1), value);
  } else if (name.startsWith('on')) {
    if (previousValue) element.removeEventListener(name.slice(2), previousValue);
    if (value) element.addEventListener(name.slice(2), value);
  } else if (value == null || value === false) {
    element.removeAttribute(name);
  } else {
    const text = value === true ? '' : String(value);
    element.setAttribute(name, READABLE_ATTRIBUTES.has(name) ? withoutEscapes(text) : text);
  }
}

/**
 * Returns a function that schedules `work` for the next frame. Several calls before that frame run `work` only once.
 * @param {() => void} work
 * @returns {() => void}
 */
export function oncePerFrame(work) {
  let scheduled = false;
  return () => {
    if (scheduled) return;
    scheduled = true;
    requestAnimationFrame(() => {
      scheduled = false;
      work();
    });
  };
}

/**
 * Handles the Up, Down, Page Up, Page Down, Home and End keys by moving the focus within a list of elements.
 * @param {KeyboardEvent} event
 * @param {Iterable<Element>} elements
 */
export function moveFocus(event, elements) {
  const items = /** @type {HTMLElement[]} */ ([...elements]);
  const at = items.indexOf(/** @type {HTMLElement} */ (event.target));
  if (at < 0) return;
  const steps = { ArrowDown: 1, ArrowUp: -1, Home: -Infinity, End: Infinity }[event.key];
  const pages = { PageDown: 1, PageUp: -1 }[event.key];
  const to = pages ? itemAfterPage(items, at, pages) : steps && Math.max(0, Math.min(at + steps, items.length - 1));
  if (to === undefined) return;
  event.preventDefault();
  items[to].focus();
}

/**
 * Finds the farthest item that is less than the height of the items' scrolling ancestor away from the one at `at`.
 * @param {HTMLElement[]} items
 * @param {number} at
 * @param {number} direction 1 or -1.
 */
function itemAfterPage(items, at, direction) {
  /** @type {Element | undefined} */
  let scroller = items[at];
  while (scroller && getComputedStyle(scroller).overflowY !== 'auto') {
    scroller = scroller.parentElement ?? /** @type {ShadowRoot} */ (scroller.parentNode).host;
  }
  const { top, height } = items[at].getBoundingClientRect();
  const page = (scroller?.clientHeight ?? innerHeight) - height;
  let to = at;
  while (items[to + direction] && Math.abs(items[to + direction].getBoundingClientRect().top - top) <= page) {
    to += direction;
  }
  return to;
}
