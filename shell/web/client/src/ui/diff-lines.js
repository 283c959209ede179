// Turns a file change into the lines to show, and their counts.
//
// A host or an exported page has compared the texts before cutting them, and sends hunks and counts. A store without a
// host may have only the two texts, which are then compared here, provided that they are whole.

/** @import { Diff } from '../../types/model.js' */
import { looksCut } from './cut.js';

/**
 * @typedef {object} DiffLine
 * @property {'+' | '-' | ' ' | '@' | 'before' | 'after'} sign `@` starts a hunk, and the last two head a whole text.
 * @property {string} text
 * @property {number} [number] The line's number in the new file, or in the old one if it is removed.
 */
/** @typedef {{ lines: DiffLine[], counts?: { added: number, removed: number }, isCut: boolean }} Changes */

/** The limit on old lines × new lines, above which the texts are shown one after the other. */
const MAX_COMPARISONS = 250_000;

/** @type {WeakMap<Diff, Changes>} */
const cache = new WeakMap();

/**
 * @param {Diff} diff
 * @returns {Changes} Without `counts` if they are unknown.
 */
export function changesOf(diff) {
  let changes = cache.get(diff);
  if (!changes) cache.set(diff, (changes = findChanges(diff)));
  return changes;
}

/**
 * @param {Diff} diff
 * @returns {Changes}
 */
function findChanges(diff) {
  const { oldText, newText, addedLines, removedLines } = diff;
  const patch = diff.hunks ?? diff.patch;
  // Release 0.1 cuts without saying so.
  const isCut = Boolean(diff.omittedBytes) || (patch == null ? [oldText, newText] : [patch]).some(looksCut);
  const lines = patch == null ? linesOfTexts(diff, isCut) : parsePatch(patch, diff.operation === 'add');
  if (addedLines != null) return { lines, isCut, counts: { added: addedLines, removed: removedLines ?? 0 } };
  const isUnknown = patch == null && (diff.replacesAll || (oldText ?? newText) == null);
  if (isCut || isUnknown || lines[0]?.sign === 'before' || lines[0]?.sign === 'after') return { lines, isCut };
  return { lines, isCut, counts: { added: countSign(lines, '+'), removed: countSign(lines, '-') } };
}

/**
 * @param {DiffLine[]} lines
 * @param {DiffLine['sign']} sign
 */
export function countSign(lines, sign) {
  return lines.reduce((sum, line) => sum + Number(line.sign === sign), 0);
}

/**
 * @param {Diff} diff
 * @param {boolean} isCut
 * @returns {DiffLine[]}
 */
function linesOfTexts({ oldText, newText, operation }, isCut) {
  const before = splitLines(oldText);
  const after = splitLines(newText);
  if (newText == null) return before.map((text, index) => ({ sign: '-', text, number: index + 1 }));
  if (oldText == null && (operation ?? 'add') === 'add')
    return after.map((text, index) => ({ sign: '+', text, number: index + 1 }));
  if (oldText == null) return wholeText('after', after);
  if (!isCut && before.length * after.length <= MAX_COMPARISONS) return compare(before, after);
  return [...wholeText('before', before), ...wholeText('after', after)];
}

/**
 * @param {'before' | 'after'} sign
 * @param {string[]} lines
 * @returns {DiffLine[]}
 */
function wholeText(sign, lines) {
  return [{ sign, text: '' }, ...lines.map((text) => /** @type {DiffLine} */ ({ sign: ' ', text }))];
}

/** @param {string | null | undefined} text */
function splitLines(text) {
  return text ? text.replace(/\r?\n$/, '').split(/\r?\n/) : [];
}

/**
 * Reads a patch, which may have file headers and need not start with `@@`.
 * @param {string} patch
 * @param {boolean} isNewFile
 */
function parsePatch(patch, isNewFile) {
  const texts = splitLines(patch);
  /** @type {DiffLine[]} */
  const lines = [];
  /** @type {{ old: number, new: number } | undefined} */
  let next = isNewFile ? { old: 0, new: 1 } : undefined;
  let file = '';
  for (let index = 0; index < texts.length; index++) {
    const text = texts[index];
    const sign = text[0] ?? ' ';
    const isHeader = text.startsWith('--- ') && texts[index + 1]?.startsWith('+++ ');
    if (isHeader && (texts[index + 2]?.startsWith('@@') ?? !lines.length)) {
      // Only the further files of one patch need their names.
      file = lines.length ? texts[index + 1].slice(4) : '';
      index++;
    } else if (text.startsWith('@@')) {
      const [head, oldStart, newStart] = /^@@(?: -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@)?/.exec(text) ?? ['@@'];
      next = oldStart ? { old: Number(oldStart), new: Number(newStart) } : undefined;
      const title = file || text.slice(head.length).trim();
      if (title || lines.length) lines.push({ sign: '@', text: title });
      file = '';
    } else if (sign === '+' || sign === '-' || (sign === ' ' && (text || lines.length))) {
      lines.push({ sign, text: text.slice(1), number: sign === '-' ? next?.old : next?.new });
      if (next && sign !== '+') next.old++;
      if (next && sign !== '-') next.new++;
    }
  }
  return lines;
}

/**
 * Compares two lists of lines. Their longest common subsequence is shown as unchanged.
 * @param {string[]} before
 * @param {string[]} after
 */
function compare(before, after) {
  const width = after.length + 1;
  const lcsLengths = new Uint16Array((before.length + 1) * width);
  /** @type {(oldIndex: number, newIndex: number) => number} */
  const lcsLength = (oldIndex, newIndex) => lcsLengths[oldIndex * width + newIndex];
  for (let oldIndex = before.length - 1; oldIndex >= 0; oldIndex--) {
    for (let newIndex = after.length - 1; newIndex >= 0; newIndex--) {
      const same = before[oldIndex] === after[newIndex];
      lcsLengths[oldIndex * width + newIndex] = same
        ? lcsLength(oldIndex + 1, newIndex + 1) + 1
        : Math.max(lcsLength(oldIndex + 1, newIndex), lcsLength(oldIndex, newIndex + 1));
    }
  }
  /** @type {DiffLine[]} */
  const lines = [];
  for (let oldIndex = 0, newIndex = 0; oldIndex < before.length || newIndex < after.length;) {
    if (before[oldIndex] === after[newIndex]) {
      lines.push({ sign: ' ', text: before[oldIndex++] });
      newIndex++;
    } else if (
      oldIndex < before.length &&
      (newIndex === after.length || lcsLength(oldIndex + 1, newIndex) >= lcsLength(oldIndex, newIndex + 1))
    ) {
      lines.push({ sign: '-', text: before[oldIndex++] });
    } else {
      lines.push({ sign: '+', text: after[newIndex++] });
    }
  }
  return inHunks(lines);
}

/**
 * Keeps three unchanged lines on each side of a change, as the host does.
 * @param {DiffLine[]} lines
 */
function inHunks(lines) {
  /** @type {DiffLine[]} */
  const kept = [];
  let lastKept = 0;
  for (const [index, line] of lines.entries()) {
    if (lines.slice(Math.max(0, index - 3), index + 4).every(({ sign }) => sign === ' ')) continue;
    if (kept.length && index > lastKept + 1) kept.push({ sign: '@', text: '' });
    kept.push(line);
    lastKept = index;
  }
  return kept;
}
