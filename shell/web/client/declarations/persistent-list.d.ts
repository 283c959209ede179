/** @template T */
export class PersistentList<T> extends Lazy {
    /**
     * Returns a list of an array's items. The array must not change afterwards.
     * @template T
     * @param {T[]} array
     * @returns {PersistentList<T>}
     */
    static of<T_1>(array: T_1[]): PersistentList<T_1>;
    /**
     * Returns the list in a field of an agent, a team or a session, or `undefined` if the field is absent.
     * @param {object} owner
     * @param {string} key
     * @returns {PersistentList<any> | undefined}
     */
    static in(owner: object, key: string): PersistentList<any> | undefined;
    /**
     * @param {ListNode<T>[]} nodes Nodes of equal height that hold the items.
     * @param {T[]} [array] The same items, if they already exist as an array.
     */
    constructor(nodes: ListNode<T>[], array?: T[]);
    /** @type {ListNode<T>} */
    root: ListNode<T>;
    length: number;
    array: T[] | undefined;
    /**
     * @param {number} index
     * @returns {T | undefined}
     */
    at(index: number): T | undefined;
    /**
     * Returns a copy in which `insert` replaces `remove` items from `start` on. These must lie inside the list.
     * @param {number} start
     * @param {number} remove
     * @param {T[]} insert
     * @returns {PersistentList<T>}
     */
    spliced(start: number, remove: number, insert: T[]): PersistentList<T>;
    /**
     * Returns the items as an array, which is built once.
     * @returns {T[]}
     */
    toArray(): T[];
}
/**
 * A node of a B-tree: a leaf with `items`, or a branch with `children`. `length` counts all items below it. Every node
 * has all three fields, because the JavaScript engine is faster when objects have one layout.
 */
export type ListNode<T> = {
    length: number;
    items: T[] | undefined;
    children: ListNode<T>[] | undefined;
};
import { Lazy } from './lazy-fields.js';
