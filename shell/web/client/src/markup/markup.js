// `Markup` gives the views parsed Markdown and the tokens of code. The work is done elsewhere: by the host, ahead of
// time for an exported page, or by the parser in the npm package.

/**
 * A node is text, a range `[start, end]` of the source, or an element `[tag, attributes?, ...children]`.
 * @typedef {string | any[]} MarkdownNode
 */
/** @typedef {MarkdownNode[] | null} Tree The top-level nodes of a text, or `null` if it is too large to parse. */
/** @typedef {number[]} Tokens The length and the kind of each token in turn. */
/**
 * @typedef {object} MarkupSource
 * @property {(texts: string[]) => Promise<Tree[]>} parse
 * @property {(text: string) => Tree | undefined} [parseNow] Gives the tree at once, if it can.
 * @property {(pieces: { code: string, language: string }[]) => Promise<Tokens[]>} [highlight]
 */
import { TextCache } from './text-cache.js';

/** The host's limits. More than this is not parsed or coloured, so it is not sent either. */
const MAX_MARKDOWN_LENGTH = 500_000;
const MAX_CODE_LENGTH = 32 << 10;
const MAX_LANGUAGE_LENGTH = 200;

/** Emits `change` when something that was asked for may have arrived. */
export class Markup extends EventTarget {
  /** @type {TextCache<Tree>} */
  #trees;
  /** @type {TextCache<Tokens> | undefined} Its texts are a line with the language, followed by the code. */
  #tokens;

  /** @param {MarkupSource} source */
  constructor({ parse, parseNow, highlight }) {
    super();
    const changed = () => void this.dispatchEvent(new Event('change'));
    // A request stays below the host's limits, and a growing text takes a few percent of a core.
    const parsing = { compute: parse, computeNow: parseNow, batchLength: MAX_MARKDOWN_LENGTH, lengthPerMs: 200 };
    this.#trees = new TextCache(parsing, changed);
    if (!highlight) return;
    const compute = (/** @type {string[]} */ texts) => highlight(texts.map(splitPiece));
    this.#tokens = new TextCache({ compute, batchLength: MAX_CODE_LENGTH, lengthPerMs: 10 }, changed);
  }

  /**
   * Returns a tree and the text that it was made from. Until the tree of `text` has arrived, that is only a start of
   * `text`, or there is no result.
   * @param {string} text
   * @returns {{ text: string, value: Tree } | undefined}
   */
  tree(text) {
    return !text || text.length > MAX_MARKDOWN_LENGTH ? { text, value: null } : this.#trees.get(text);
  }

  /**
   * Returns the tokens of as much of the code as is known so far.
   * @param {string} code
   * @param {string} language A language's name, an extension or a file's path.
   * @returns {{ tokens: Tokens, isFinal: boolean }}
   */
  tokens(code, language) {
    if (!this.#tokens || !code || !language) return { tokens: [], isFinal: true };
    const text = `${language.slice(-MAX_LANGUAGE_LENGTH).replaceAll('\n', ' ')}\n${code.slice(0, MAX_CODE_LENGTH)}`;
    const entry = this.#tokens.get(text);
    return { tokens: entry?.value ?? [], isFinal: entry?.text === text };
  }

  /**
   * Parses texts before they are drawn, so that they have their final size from the first frame on.
   * @param {(string | null | undefined)[]} texts
   */
  preload(texts) {
    return this.#trees.preload(texts.flatMap((text) => (text && text.length <= MAX_MARKDOWN_LENGTH ? text : [])));
  }
}

/** @param {string} text */
function splitPiece(text) {
  const end = text.indexOf('\n');
  return { language: text.slice(0, end), code: text.slice(end + 1) };
}
