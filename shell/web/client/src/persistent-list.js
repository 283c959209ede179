// An immutable list whose changed copies share almost all their memory with it. Changing a copy of a plain array would
// cost as much as the array is long.

import { Lazy, peek } from './lazy-fields.js';

/** The most items in a leaf, and the most children of a branch. A million items need four or five levels. */
const MAX_WIDTH = 32;

/**
 * A node of a B-tree: a leaf with `items`, or a branch with `children`. `length` counts all items below it. Every node
 * has all three fields, because the JavaScript engine is faster when objects have one layout.
 * @template T
 * @typedef {{ length: number, items: T[] | undefined, children: ListNode<T>[] | undefined }} ListNode
 */

/** @type {WeakMap<unknown[], PersistentList<any>>} */
const listsByArray = new WeakMap();

/** @template T */
export class PersistentList extends Lazy {
  /**
   * Returns a list of an array's items. The array must not change afterwards.
   * @template T
   * @param {T[]} array
   * @returns {PersistentList<T>}
   */
  static of(array) {
    const known = listsByArray.get(array);
    if (known?.length === array.length) return known;
    const list = new PersistentList(leaves(array), array);
    if (array.length > MAX_WIDTH) listsByArray.set(array, list);
    return list;
  }

  /**
   * Returns the list in a field of an agent, a team or a session, or `undefined` if the field is absent.
   * @param {object} owner
   * @param {string} key
   * @returns {PersistentList<any> | undefined}
   */
  static in(owner, key) {
    const value = peek(owner, key) ?? undefined;
    return Array.isArray(value) ? PersistentList.of(value) : value;
  }

  /**
   * @param {ListNode<T>[]} nodes Nodes of equal height that hold the items.
   * @param {T[]} [array] The same items, if they already exist as an array.
   */
  constructor(nodes, array) {
    super();
    while (nodes.length > 1) nodes = branches(nodes);
    /** @type {ListNode<T>} */
    this.root = nodes[0] ?? { length: 0, items: [], children: undefined };
    this.length = this.root.length;
    this.array = array;
  }

  /**
   * @param {number} index
   * @returns {T | undefined}
   */
  at(index) {
    if (!(index >= 0 && index < this.length)) return undefined;
    let node = this.root;
    while (node.children) {
      let position = 0;
      while (index >= node.children[position].length) index -= node.children[position++].length;
      node = node.children[position];
    }
    return node.items?.[index];
  }

  /**
   * Returns a copy in which `insert` replaces `remove` items from `start` on. These must lie inside the list.
   * @param {number} start
   * @param {number} remove
   * @param {T[]} insert
   * @returns {PersistentList<T>}
   */
  spliced(start, remove, insert) {
    if (remove === 1 && insert.length === 1) return new PersistentList([replace(this.root, start, insert[0])]);
    return new PersistentList(splice(this.root, start, start + remove, insert));
  }

  /**
   * Returns the items as an array, which is built once.
   * @returns {T[]}
   */
  toArray() {
    if (this.array) return this.array;
    /** @type {T[]} */
    const array = [];
    const collect = (/** @type {ListNode<T>} */ { items, children }) => {
      if (items) array.push(...items);
      else children?.forEach(collect);
    };
    collect(this.root);
    this.array = array;
    return array;
  }
}

/**
 * Replaces one item. Most patches do only this, and it is cheaper than `splice` because no node changes its length.
 * @template T
 * @param {ListNode<T>} node
 * @param {number} index
 * @param {T} item
 * @returns {ListNode<T>}
 */
function replace({ length, items = [], children }, index, item) {
  if (!children) return { length, items: items.with(index, item), children };
  let position = 0;
  while (index >= children[position].length) index -= children[position++].length;
  return { length, items: undefined, children: children.with(position, replace(children[position], index, item)) };
}

/**
 * Replaces the items from `start` to `end`. Returns the nodes that take this node's place, which may be none.
 * @template T
 * @param {ListNode<T>} node
 * @param {number} start
 * @param {number} end
 * @param {T[]} insert
 * @returns {ListNode<T>[]}
 */
function splice({ items = [], children }, start, end, insert) {
  if (!children) return leaves(items.slice(0, start).concat(insert, items.slice(end)));
  let first = 0;
  while (first < children.length - 1 && start >= children[first].length) {
    start -= children[first].length;
    end -= children[first++].length;
  }
  const changed = splice(children[first], start, Math.min(end, children[first].length), insert);
  let last = first;
  while (end > children[last].length) end -= children[last++].length;
  // The children between the first and the last are removed whole.
  const rest = last > first ? splice(children[last], 0, end, []) : [];
  return branches(children.slice(0, first).concat(changed, rest, children.slice(last + 1)));
}

/**
 * @template T
 * @param {T[]} items
 * @returns {ListNode<T>[]}
 */
function leaves(items) {
  return split(items, (part) => ({ length: part.length, items: part, children: undefined }));
}

/**
 * @template T
 * @param {ListNode<T>[]} nodes
 * @returns {ListNode<T>[]}
 */
function branches(nodes) {
  return split(nodes, (part) => ({
    length: part.reduce((sum, node) => sum + node.length, 0),
    items: undefined,
    children: part,
  }));
}

/**
 * Splits an array evenly into as few nodes as `MAX_WIDTH` allows.
 * @template Part, T
 * @param {Part[]} array
 * @param {(part: Part[]) => ListNode<T>} toNode
 */
function split(array, toNode) {
  const width = Math.ceil(array.length / Math.ceil(array.length / MAX_WIDTH));
  // `map` is slower here. In optimized code it returns another kind of array, so V8 must compile its users again.
  const nodes = [];
  for (let start = 0; start < array.length; start += width) nodes.push(toNode(array.slice(start, start + width)));
  return nodes;
}
