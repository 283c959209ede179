// Marks the occurrences of a text in rendered content. It uses CSS highlights, so the DOM stays as it was rendered.

/** The name that `::highlight()` uses in the styles. */
const HIGHLIGHT = 'offshoot-match';
/** More marks than this help nobody, and a one-letter text could give a million. */
const MAX_MARKS = 500;

/** The marks of one text in one element. */
export class TextMarks {
  /** @type {Range[]} */
  ranges = [];
  /** @type {{ element?: Element, text?: string | null }} */
  #marked = {};
  #patterns;

  /** @param {string} text Letter case and the amount of white space are ignored. */
  constructor(text) {
    const pieces = text.split(/\s+/).filter(Boolean);
    const exact = pieces.map((piece) => piece.replace(/[$()*+./?[\\\]^{|}]/g, '\\$&')).join('\\s*');
    // The text was found in the source. Punctuation of Markdown, such as `**`, is not in what is rendered.
    const wordsAlone = text.match(/[\p{L}\p{N}]+/gu)?.join('[^\\p{L}\\p{N}]*');
    this.#patterns = [exact, wordsAlone].flatMap((source) => (source ? new RegExp(source, 'giu') : []));
  }

  /**
   * Marks the text in an element, and returns whether the marks had to be made again.
   * @param {Element} element
   */
  update(element) {
    const text = element.textContent;
    const isSame = element === this.#marked.element && text === this.#marked.text;
    // A range collapses when its nodes are replaced, as when code gets its colours.
    if (isSame && !this.ranges.some((range) => range.collapsed)) return false;
    this.clear();
    this.#marked = { element, text };
    for (const pattern of this.#patterns) if (!this.ranges.length) this.ranges = findRanges(element, pattern);
    for (const range of this.ranges) sharedHighlight()?.add(range);
    return true;
  }

  clear() {
    for (const range of this.ranges) sharedHighlight()?.delete(range);
    this.ranges = [];
    this.#marked = {};
  }
}

/** A browser without CSS highlights marks nothing, but can still scroll to a range. */
function sharedHighlight() {
  if (CSS.highlights && !CSS.highlights.has(HIGHLIGHT)) CSS.highlights.set(HIGHLIGHT, new Highlight());
  return CSS.highlights?.get(HIGHLIGHT);
}

/**
 * Finds matches in an element's text. A match may span several nodes.
 * @param {Element} element
 * @param {RegExp} pattern
 */
function findRanges(element, pattern) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  /** @type {{ node: Node, start: number, end: number }[]} */
  const parts = [];
  let text = '';
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (node.parentElement?.classList.contains('visually-hidden')) continue;
    const start = text.length;
    text += node.nodeValue;
    parts.push({ node, start, end: text.length });
  }
  const ranges = [];
  let at = 0;
  for (const match of text.matchAll(pattern)) {
    const range = new Range();
    const end = match.index + match[0].length;
    while (parts[at].end <= match.index) at++;
    range.setStart(parts[at].node, match.index - parts[at].start);
    while (parts[at].end < end) at++;
    range.setEnd(parts[at].node, end - parts[at].start);
    if (ranges.push(range) === MAX_MARKS) break;
  }
  return ranges;
}
