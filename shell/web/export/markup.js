// Gives the views the Markdown that `export/trees.rs` parsed when the page was written.

/** @import { Tree } from '/client/markup/markup.js' */
import { Markup } from '/client/markup/markup.js';

export class PageMarkup extends Markup {
  /** @type {Map<string, Tree>} */
  #trees = new Map();

  constructor() {
    super({ parse: async (texts) => texts.map(() => null) });
  }

  /**
   * @param {(string | null | undefined)[]} texts
   * @param {Tree[]} trees The tree of each text.
   */
  add(texts, trees) {
    for (const [index, text] of texts.entries())
      if (text && !this.#trees.has(text)) this.#trees.set(text, trees[index]);
  }

  /** @param {string} text */
  tree(text) {
    return { text, value: this.#trees.get(text) ?? null };
  }
}
