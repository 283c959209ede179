// Renders a tool's arguments or its structured result as names and values. JSON would escape the quotes and the line
// breaks in a text, such as a plan or a message, and so make it hard to read.

/** @import { Markup } from '../markup/markup.js' */
/** @import { Child } from './dom.js' */
import { code } from './code.js';
import { h } from './dom.js';
import { withVisibleEscapes } from './escapes.js';

/** Each value is an element, and each level takes width. Data beyond these limits is shown as JSON. */
const MAX_VALUES = 1000;
const MAX_DEPTH = 5;

/**
 * @param {unknown} value
 * @param {string} classes
 * @param {Markup | undefined} markup
 */
export function fieldsView(value, classes, markup) {
  const props = { class: classes, tabindex: 0 };
  if (countValues(value, 0) > MAX_VALUES) return h('pre', props, code(JSON.stringify(value, null, 2), 'json', markup));
  return h('div.fields', props, valueView(value));
}

/**
 * Parses a text that is one compact JSON object or array. Returns nothing if parsing would lose something, as it does
 * with a very large number or a repeated name.
 * @param {string} text
 * @returns {object | undefined}
 */
export function parseStructured(text) {
  if (!/^[[{]/.test(text)) return undefined;
  try {
    const value = JSON.parse(text);
    return JSON.stringify(value) === text.trimEnd() ? value : undefined;
  } catch {
    return undefined;
  }
}

/**
 * @param {unknown} value
 * @returns {Child}
 */
function valueView(value) {
  if (typeof value === 'string' && value) return withVisibleEscapes(value);
  const entries = entriesOf(value);
  if (!entries.length) return h('span.ink-yellow', null, JSON.stringify(value));
  if (Array.isArray(value)) {
    const items = value.map((item) => h('li', null, valueView(item)));
    return h('ul', null, items);
  }
  const pairs = entries.map(([name, each]) => h('div', null, h('dt', null, name), h('dd', null, valueView(each))));
  return h('dl', null, pairs);
}

/**
 * @param {unknown} value
 * @param {number} depth
 * @returns {number} Infinite if the value is nested too deeply.
 */
function countValues(value, depth) {
  if (depth > MAX_DEPTH) return Infinity;
  return entriesOf(value).reduce((sum, [, each]) => sum + countValues(each, depth + 1), 1);
}

/** @param {unknown} value */
function entriesOf(value) {
  return value && typeof value === 'object' ? Object.entries(value) : [];
}
