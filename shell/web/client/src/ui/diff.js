// Renders a file change as added and removed lines. The change is either a unified patch, which is parsed, or an old
// and a new text, which are compared.

/** @import { Diff } from '../../types/model.js' */
/** @typedef {{ sign: string, text: string }} DiffLine */
import { h } from './dom.js';

/** The limit on old lines × new lines. Above it, the comparison skips the search for the smallest diff. */
const MAX_COMPARISONS = 250_000;

/** @type {WeakMap<Diff, DiffLine[]>} */
const linesCache = new WeakMap();

/** @param {Diff} diff */
function linesOf(diff) {
  const cached = linesCache.get(diff);
  if (cached) return cached;
  const lines = diff.patch ? parsePatch(diff.patch) : diffLines(splitLines(diff.oldText), splitLines(diff.newText));
  linesCache.set(diff, lines);
  return lines;
}

/** @param {string | null | undefined} text */
function splitLines(text) {
  return text ? text.replace(/\r?\n$/, '').split(/\r?\n/) : [];
}

/** @param {string} patch */
function parsePatch(patch) {
  const lines = splitLines(patch);
  const firstHunk = lines.findIndex((line) => line.startsWith('@@'));
  const body = lines.slice(Math.max(0, firstHunk));
  return body.map((line) => (/^[-+ ]/.test(line) ? { sign: line[0], text: line.slice(1) } : { sign: '', text: line }));
}

/**
 * Compares two lists of lines. Their longest common subsequence is shown as unchanged.
 * @param {string[]} before
 * @param {string[]} after
 */
function diffLines(before, after) {
  const width = after.length + 1;
  const withinLimit = before.length * after.length <= MAX_COMPARISONS;
  const lcsLengths = new Uint16Array(withinLimit ? (before.length + 1) * width : 0);
  /** @type {(oldIndex: number, newIndex: number) => number} */
  const lcsLength = (oldIndex, newIndex) => lcsLengths[oldIndex * width + newIndex] ?? 0;
  for (let oldIndex = before.length - 1; withinLimit && oldIndex >= 0; oldIndex--) {
    for (let newIndex = after.length - 1; newIndex >= 0; newIndex--) {
      const same = before[oldIndex] === after[newIndex];
      lcsLengths[oldIndex * width + newIndex] = same
        ? lcsLength(oldIndex + 1, newIndex + 1) + 1
        : Math.max(lcsLength(oldIndex + 1, newIndex), lcsLength(oldIndex, newIndex + 1));
    }
  }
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
  return lines;
}

/**
 * Renders the numbers of added and removed lines, such as "+3 −1".
 * @param {Diff[]} diffs
 */
export function diffCounts(diffs) {
  const lines = diffs.flatMap(linesOf);
  const [added, removed] = ['+', '-'].map((sign) => lines.filter((line) => line.sign === sign).length);
  return [
    added > 0 && h('span.added.figure', null, `+${added}`),
    removed > 0 && h('span.removed.figure', null, `−${removed}`),
  ];
}

/**
 * @param {Diff} diff
 * @param {string} heading
 */
export function diffView(diff, heading) {
  const lines = linesOf(diff).map(({ sign, text }) =>
    h(sign === '+' ? 'ins' : sign === '-' ? 'del' : 'span', { 'data-sign': sign }, text),
  );
  return h('div.diff', null, h('div.file', null, heading), lines.length > 0 && h('pre', null, lines));
}
