// Colours the lines of a diff. A diff is not valid code: it leaves lines out, and mixes two versions. A string that
// seems to stay open would colour all that follows, so each version of each hunk is coloured by itself.

/** @import { Markup } from '../markup/markup.js' */
/** @import { DiffLine } from './diff-lines.js' */
/** @import { Child } from './dom.js' */
import { codeLines } from './code.js';

/** Each piece is looked up on every draw until its colours arrive, so later hunks get none. */
const MAX_HUNKS = 100;

/**
 * Returns the content of each line.
 * @param {DiffLine[]} lines
 * @param {string} path
 * @param {Markup | undefined} markup
 * @returns {Child[]}
 */
export function colouredDiff(lines, path, markup) {
  /** @type {Child[]} */
  const contents = [];
  for (const [position, hunk] of hunksOf(lines).entries()) {
    const hasRemovals = hunk.some((index) => lines[index].sign === '-');
    // The new version comes last, and so colours the lines that both have.
    for (const otherSign of hasRemovals ? ['+', '-'] : ['-']) {
      const indexes = hunk.filter((index) => lines[index].sign !== otherSign);
      const texts = indexes.map((index) => lines[index].text);
      const opening = lines[hunk[0]].number === 1 ? [] : missingOpening(texts);
      const coloured = codeLines([...opening, ...texts], path, position < MAX_HUNKS ? markup : undefined);
      indexes.forEach((index, at) => (contents[index] = coloured[opening.length + at]));
    }
  }
  return contents;
}

/**
 * Returns the indexes of each hunk's lines.
 * @param {DiffLine[]} lines
 */
function hunksOf(lines) {
  /** @type {number[][]} */
  const hunks = [[]];
  for (const [index, { sign }] of lines.entries()) {
    if (sign === '@' || sign === 'before' || sign === 'after') hunks.push([]);
    else hunks[hunks.length - 1].push(index);
  }
  return hunks.filter((hunk) => hunk.length > 0);
}

/**
 * Guesses whether the lines begin inside a docstring or a block comment, and returns the line that would open it.
 * @param {string[]} texts
 */
function missingOpening(texts) {
  const first = texts.findIndex((text) => /"""|\/\*|\*\//.test(text));
  const line = texts[first]?.trim() ?? '';
  if (/(?:^|\s)\*\/$/.test(line) && !line.includes('/*')) return ['/*'];
  // Quotes on a line of their own open a string only where one is expected, as after `def f():` or `print(`.
  const isExpected = /[:=(,]$/.test(texts[first - 1]?.trimEnd() ?? '');
  const closes = line === '"""' ? !isExpected : /^[^"]*\."""$/.test(line);
  return closes ? ['"""'] : [];
}
