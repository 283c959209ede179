// Lets a plain object hold a long list that becomes an array only when someone reads it.
//
// The field is an enumerable getter, so spreading, `JSON.stringify` and `structuredClone` see an ordinary array. Code
// that applies patches uses the functions here instead, and so never builds the array.

/** @typedef {{ length: number, toArray(): unknown[] }} LazyList */

/** A list of at most this length is stored as a plain array, which is cheap to copy and easier to inspect. */
const MAX_PLAIN_LENGTH = 32;

/** The key of the hidden property that holds an object's lazy lists by field name. */
const LISTS = Symbol('lazy lists');

/**
 * One pair of accessors for each field name. Objects that share them also share their layout in the JavaScript engine.
 * @type {Map<string, PropertyDescriptor>}
 */
const descriptors = new Map();

/** The base class of the lists that `withFields` stores lazily. */
export class Lazy {}

/**
 * Returns a field's value without building its array: the lazy list if the field has one, and otherwise the value.
 * @param {any} owner
 * @param {string} key
 * @returns {any}
 */
export function peek(owner, key) {
  const list = owner[LISTS]?.[key];
  return list && key in owner ? list : owner[key];
}

/**
 * Returns a copy of an object with some fields replaced, and builds no long array to do so. A field whose new value is
 * `undefined` is left out. A new value may be a lazy list.
 * @template {object} T
 * @param {T} owner
 * @param {Record<string, unknown>} fields
 * @returns {T}
 */
export function withFields(owner, fields) {
  const replaced = Object.keys(fields);
  // Spreading is several times faster than the loop below, but it would build lazy lists and cannot leave a field out.
  if (!(LISTS in owner) && !replaced.some((key) => fields[key] === undefined && key in owner)) {
    const copy = { ...owner };
    for (const key of replaced) store(copy, key, fields[key]);
    return copy;
  }
  /** @type {any} */
  const copy = {};
  for (const key of Object.keys(owner)) store(copy, key, Object.hasOwn(fields, key) ? fields[key] : peek(owner, key));
  for (const key of replaced) if (!(key in owner)) store(copy, key, fields[key]);
  return copy;
}

/**
 * @param {any} owner
 * @param {string} key
 * @param {any} value
 */
function store(owner, key, value) {
  // Assigning to `__proto__` would change the object's prototype, and JSON can have such a key.
  if (value === undefined || key === '__proto__') return;
  if (!(value instanceof Lazy)) {
    owner[key] = value;
    return;
  }
  const list = /** @type {LazyList} */ (value);
  if (list.length <= MAX_PLAIN_LENGTH) {
    owner[key] = list.toArray();
    return;
  }
  if (!owner[LISTS]) Object.defineProperty(owner, LISTS, { value: Object.create(null), configurable: true });
  owner[LISTS][key] = list;
  Object.defineProperty(owner, key, descriptorFor(key));
}

/** @param {string} key */
function descriptorFor(key) {
  const descriptor = descriptors.get(key) ?? {
    enumerable: true,
    configurable: true,
    /** @this {any} */
    get() {
      return this[LISTS][key].toArray();
    },
    /**
     * @this {any}
     * @param {unknown} value
     */
    set(value) {
      Object.defineProperty(this, key, { value, writable: true, enumerable: true, configurable: true });
      delete this[LISTS][key];
    },
  };
  descriptors.set(key, descriptor);
  return descriptor;
}
