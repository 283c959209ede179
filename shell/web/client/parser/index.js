// Parses Markdown in the page, for stores that have no host. `packages/build` copies markdown-it into `vendor`.

/** @import { Tree } from '../src/markup/markup.js' */
import { withoutEscapes } from '../src/ui/escapes.js';
import MarkdownIt from '../vendor/markdown-it.js';
import { treeOf } from './tree.js';

const parser = new MarkdownIt({ html: false });
// The renderer decides which links can be followed, so their targets stay as they were written.
parser.validateLink = () => true;
parser.normalizeLink = (/** @type {string} */ target) => target;
parser.normalizeLinkText = (/** @type {string} */ text) => text;

/**
 * @param {string} text
 * @returns {Tree}
 */
export function parseNow(text) {
  return treeOf(parser.parse(withoutEscapes(text), {}), text.length);
}

/** @param {string[]} texts */
export async function parse(texts) {
  return texts.map(parseNow);
}
