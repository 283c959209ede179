/**
 * Returns a field's value without building its array: the lazy list if the field has one, and otherwise the value.
 * @param {any} owner
 * @param {string} key
 * @returns {any}
 */
export function peek(owner: any, key: string): any;
/**
 * Returns a copy of an object with some fields replaced, and builds no long array to do so. A field whose new value is
 * `undefined` is left out. A new value may be a lazy list.
 * @template {object} T
 * @param {T} owner
 * @param {Record<string, unknown>} fields
 * @returns {T}
 */
export function withFields<T extends object>(owner: T, fields: Record<string, unknown>): T;
/** The base class of the lists that `withFields` stores lazily. */
export class Lazy {
}
export type LazyList = {
    length: number;
    toArray(): unknown[];
};
