// Renders Markdown from the tree that a `Markup` gives. Only the tags named here become elements. HTML is text in that
// tree and an image is a link, so no script runs and nothing is fetched.

/** @import { MarkdownNode, Markup } from '../markup/markup.js' */
/** @import { Child } from './dom.js' */
/** @typedef {{ href?: string, start?: number, align?: string, language?: string, tokens?: number[] }} Attributes */
import { colouredLines, tokensOf } from './code.js';
import { h, markProvisional } from './dom.js';
import { link, withLinks } from './inline.js';

const PLAIN_TAGS = new Set(['p', 'blockquote', 'ul', 'hr', 'em', 'strong', 'del', 'tr']);
const TASK_BOX = /^\[([ xX])\] /;
/**
 * CommonMark does not take `**重点：**内容` as bold, because Chinese and Japanese have no space after punctuation.
 * Models write it all the time.
 */
const UNSPACED_BOLD = /\*\*((?=[^*\n]{0,200}[\u3000-\u9fff\uff00-\uffef])[^*\s][^*\n]{0,200}(?<!\s))\*\*/;
/** A cell with more characters than this holds a sentence, and so needs a wider column. */
const LONG_CELL_LENGTH = 30;
/** A cell with more characters than this holds a few words, which should not each get a line. */
const MEDIUM_CELL_LENGTH = 16;

/**
 * Renders Markdown. If its tree has not arrived yet, the view must be drawn again when `markup` emits `change`.
 * @param {string} text
 * @param {Markup | undefined} markup Without one, the text is shown unparsed.
 * @param {number} [limit] How many characters to show, followed by an ellipsis. The default is all.
 */
export function markdown(text, markup, limit = Infinity) {
  const parsed = markup ? markup.tree(text) : { text, value: null };
  if (parsed?.text !== text) markProvisional();
  const renderer = new Renderer(parsed?.text ?? text, markup, limit);
  if (parsed?.value) return h('div.prose', null, renderer.nodes(parsed.value));
  return h('div.prose', { class: !parsed && 'unparsed' }, h('p', null, renderer.take(text)));
}

class Renderer {
  #source;
  #markup;
  #remaining;
  #isInLink = false;
  #isAtItemStart = false;

  /**
   * @param {string} source
   * @param {Markup | undefined} markup
   * @param {number} limit
   */
  constructor(source, markup, limit) {
    this.#source = source;
    this.#markup = markup;
    this.#remaining = limit;
  }

  /**
   * @param {MarkdownNode[]} nodes
   * @returns {Child[]}
   */
  nodes(nodes) {
    return nodes.map((node) => {
      if (this.#remaining < 0) return undefined;
      return isText(node) ? this.#text(this.#textOf([node])) : this.#element(/** @type {any[]} */ (node));
    });
  }

  /**
   * Returns as much of `text` as the limit still allows.
   * @param {string} text
   */
  take(text) {
    const allowed = this.#remaining;
    this.#remaining -= text.length;
    return text.length > allowed ? `${text.slice(0, allowed).toWellFormed()}…` : text;
  }

  /** @param {string} whole */
  #text(whole) {
    let text = this.take(whole);
    if (this.#isAtItemStart) text = text.replace(TASK_BOX, (_, tick) => (tick === ' ' ? '☐ ' : '☑ '));
    this.#isAtItemStart = false;
    if (this.#isInLink) return text;
    return text
      .split(UNSPACED_BOLD)
      .map((part, index) => (index % 2 ? h('strong', null, withLinks(part)) : withLinks(part)));
  }

  /**
   * @param {any[]} node
   * @returns {Child}
   */
  #element(node) {
    const { tag, attributes, children } = partsOf(node);
    this.#isAtItemStart = tag === 'li' || (tag === 'p' && this.#isAtItemStart);
    if (PLAIN_TAGS.has(tag) || tag === 'li') return h(tag, null, this.nodes(children));
    // The surrounding page uses <h1> and <h2>, so headings in a conversation start at <h3>.
    if (/^h[1-6]$/.test(tag)) return h(tag > 'h2' ? 'h4' : 'h3', null, this.nodes(children));
    switch (tag) {
      case 'ol':
        return h('ol', { start: attributes.start }, this.nodes(children));
      case 'code':
        return h('code', null, this.take(this.#textOf(children)));
      case 'pre':
        return this.#codeBlock(this.#textOf(children), attributes);
      case 'a':
        return this.#link(attributes.href ?? '', children);
      case 'table':
        return this.#table(children);
      case 'th':
      case 'td': {
        const { length } = this.#textOf(children);
        const classes = [
          attributes.align,
          length > LONG_CELL_LENGTH ? 'long' : length > MEDIUM_CELL_LENGTH && 'medium',
        ];
        return h(tag, { class: classes.filter(Boolean).join(' ') }, this.nodes(children));
      }
      default:
        return this.nodes(children);
    }
  }

  /**
   * @param {string} text
   * @param {Attributes} attributes
   */
  #codeBlock(text, { language, tokens }) {
    return h('pre', null, colouredLines([this.take(text)], tokens ?? tokensOf(text, language, this.#markup)));
  }

  /**
   * @param {string} href
   * @param {MarkdownNode[]} children
   */
  #link(href, children) {
    // An image can be the label of a link, but links cannot be nested.
    if (this.#isInLink) return this.nodes(children.length ? children : [href]);
    this.#isInLink = true;
    const label = this.nodes(children.length ? children : [href]);
    this.#isInLink = false;
    return link(href, label);
  }

  /**
   * A wide table scrolls inside its own box, which takes the focus so that the arrow keys can scroll it.
   * @param {any[]} rows
   */
  #table([head, ...body]) {
    const headings = partsOf(head).children.map((cell) => this.#textOf([cell]));
    return h(
      'div.table-box',
      { tabindex: 0, role: 'group', 'aria-label': headings.join(', ') },
      h('table', null, h('thead', null, this.nodes([head])), h('tbody', null, this.nodes(body))),
    );
  }

  /**
   * @param {MarkdownNode[]} nodes
   * @returns {string}
   */
  #textOf(nodes) {
    const texts = nodes.map((node) => {
      if (typeof node === 'string') return node;
      return isText(node) ? this.#source.slice(node[0], node[1]) : this.#textOf(partsOf(node).children);
    });
    return texts.join('');
  }
}

/** @param {MarkdownNode} node */
function isText(node) {
  return typeof node === 'string' || typeof node[0] === 'number';
}

/**
 * @param {any[]} element
 * @returns {{ tag: string, attributes: Attributes, children: MarkdownNode[] }}
 */
function partsOf([tag, ...rest]) {
  const hasAttributes = typeof rest[0] === 'object' && !Array.isArray(rest[0]);
  return { tag, attributes: hasAttributes ? rest.shift() : {}, children: rest };
}
