// Turns markdown-it's tokens into the same tree that the host makes in `shell/src/markup/markdown.rs`.

/** @import { Tree } from '../src/markup/markup.js' */
/** @import { Token } from '../vendor/markdown-it.js' */

/** The same limits as the host's. */
const MAX_ELEMENTS = 50_000;
const MAX_DEPTH = 20;
/** markdown-it silently drops what is nested about this deep, so such a text is shown unparsed. */
const PARSER_MAX_LEVEL = 98;

/**
 * @param {Token[]} tokens
 * @param {number} textLength
 * @returns {Tree}
 */
export function treeOf(tokens, textLength) {
  if (tokens.some(({ level }) => level >= PARSER_MAX_LEVEL)) return null;
  const builder = new Builder();
  for (const token of tokens) builder.add(token);
  return builder.elementCount > Math.min(MAX_ELEMENTS, textLength + MAX_DEPTH) ? null : builder.root;
}

class Builder {
  /** @type {any[]} */
  root = [];
  elementCount = 0;
  /** The open tags. One that makes no element has its parent's `element`, and may end with some text. */
  #open = [{ element: this.root, suffix: '' }];

  /** @param {Token} token */
  add(token) {
    const { type, tag, content, children } = token;
    // A list without blank lines has hidden paragraphs.
    if (token.hidden || tag === 'thead' || tag === 'tbody') return;
    if (token.nesting > 0) this.#start(token);
    else if (token.nesting < 0) this.#end();
    else if (type === 'inline') children?.forEach((child) => this.add(child));
    else if (tag === 'br') this.#addText('\n');
    else if (!tag) this.#addText(content);
    else {
      this.#start(token);
      if (type === 'image') children?.forEach((child) => this.add(child));
      else this.#addText(token.block ? content.replace(/\n$/, '') : content);
      this.#end();
    }
  }

  get #innermost() {
    return this.#open[this.#open.length - 1];
  }

  /** @param {Token} token */
  #start(token) {
    const parent = this.#innermost.element;
    if (token.markup === 'autolink' && !/^https?:\/\//.test(token.attrGet('href') ?? '')) {
      this.#addText('<');
      this.#open.push({ element: parent, suffix: '>' });
    } else if (this.#open.length > MAX_DEPTH) {
      this.#open.push({ element: parent, suffix: token.tag === 'p' || token.tag === 'li' ? '\n' : '' });
    } else {
      const element = emptyElement(token);
      parent.push(element);
      this.elementCount++;
      this.#open.push({ element, suffix: '' });
    }
  }

  #end() {
    this.#addText(this.#open.pop()?.suffix ?? '');
  }

  /** @param {string} text */
  #addText(text) {
    const { element } = this.#innermost;
    // The first string of an element is its tag.
    if (element.length > 1 && typeof element.at(-1) === 'string') element[element.length - 1] += text;
    else if (text) element.push(text);
  }
}

/** @param {Token} token */
function emptyElement(token) {
  switch (token.tag) {
    case 'a':
    case 'img':
      return ['a', { href: token.attrGet('href') ?? token.attrGet('src') }];
    case 'code': {
      const [language] = token.info.trim().split(/\s/);
      return language ? ['pre', { language }] : [token.block ? 'pre' : 'code'];
    }
    case 'ol':
      return ['ol', { start: Number(token.attrGet('start') ?? 1) }];
    case 's':
      return ['del'];
    case 'th':
    case 'td': {
      const align = { 'text-align:center': 'center', 'text-align:right': 'end' }[token.attrGet('style') ?? ''];
      return align ? [token.tag, { align }] : [token.tag];
    }
    default:
      return [token.tag];
  }
}
