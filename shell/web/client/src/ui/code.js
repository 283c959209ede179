// Renders source code in colour. The colours may arrive after the text, and move nothing when they do.

/** @import { Markup, Tokens } from '../markup/markup.js' */
/** @import { Child } from './dom.js' */
import { h, markProvisional } from './dom.js';
import { withVisibleEscapes } from './escapes.js';

/** The colour of each kind of token: plain, comment, string, constant, keyword, function, type, inserted, deleted. */
const INKS = ['', 'grey', 'green', 'yellow', 'magenta', 'blue', 'cyan', 'green', 'red'];

/**
 * Renders code, for use inside a `<pre>`.
 * @param {string} text
 * @param {string | undefined} language A language's name, an extension or a file's path.
 * @param {Markup | undefined} markup
 * @returns {Child[]}
 */
export function code(text, language, markup) {
  return colouredLines([text], tokensOf(text, language, markup))[0];
}

/**
 * Renders lines that follow each other in one file, and returns the content of each.
 * @param {string[]} lines Without their line breaks.
 * @param {string | undefined} language
 * @param {Markup | undefined} markup
 * @returns {Child[][]}
 */
export function codeLines(lines, language, markup) {
  return colouredLines(lines, tokensOf(lines.join('\n'), language, markup));
}

/**
 * Returns the tokens that are known so far. If more will come, the view is built again.
 * @param {string} text
 * @param {string | undefined} language
 * @param {Markup | undefined} markup
 */
export function tokensOf(text, language, markup) {
  const { tokens, isFinal } = markup?.tokens(text, language ?? '') ?? { tokens: [], isFinal: true };
  if (!isFinal) markProvisional();
  return tokens;
}

/**
 * @param {string[]} lines
 * @param {Tokens} tokens Those of the lines joined by line breaks. A token can span several lines.
 * @returns {Child[][]}
 */
export function colouredLines(lines, tokens) {
  let index = 0;
  // Where the current token ends, counted from the start of the current line.
  let tokenEnd = tokens[0] ?? Infinity;
  return lines.map(withVisibleEscapes).map((line) => {
    const parts = [];
    for (let at = 0; at < line.length; at = tokenEnd) {
      while (tokenEnd <= at) {
        index += 2;
        tokenEnd += tokens[index] ?? Infinity;
      }
      const ink = INKS[tokens[index + 1]];
      const text = line.slice(at, tokenEnd);
      parts.push(ink ? h(`span.ink-${ink}`, null, text) : text);
    }
    tokenEnd -= line.length + 1;
    return parts;
  });
}
