/** @import { Diff } from '../../types/model.js' */
/** @typedef {{ sign: string, text: string }} Line */
import { h } from './dom.js';

/** Past this many pairs of lines, a change is shown as all of the old and then all of the new. */
const MAX_COMPARISONS = 250_000;

/** @type {WeakMap<Diff, Line[]>} */
const compared = new WeakMap();

/** @param {Diff} diff */
function linesOf(diff) {
  const lines =
    compared.get(diff) ?? (diff.patch ? readPatch(diff.patch) : compare(split(diff.oldText), split(diff.newText)));
  compared.set(diff, lines);
  return lines;
}

/** @param {string | null | undefined} text */
function split(text) {
  return text ? text.replace(/\r?\n$/, '').split(/\r?\n/) : [];
}

/** @param {string} patch */
function readPatch(patch) {
  const lines = split(patch);
  const body = lines.slice(
    Math.max(
      0,
      lines.findIndex((line) => line.startsWith('@@')),
    ),
  );
  return body.map((line) => (/^[-+ ]/.test(line) ? { sign: line[0], text: line.slice(1) } : { sign: '', text: line }));
}

/**
 * Keeps a longest common subsequence of the lines.
 * @param {string[]} before
 * @param {string[]} after
 */
function compare(before, after) {
  const width = after.length + 1;
  const affordable = before.length * after.length <= MAX_COMPARISONS;
  const common = new Uint16Array(affordable ? (before.length + 1) * width : 0);
  /** @type {(old: number, now: number) => number} */
  const from = (old, now) => common[old * width + now] ?? 0;
  for (let old = before.length - 1; affordable && old >= 0; old--) {
    for (let now = after.length - 1; now >= 0; now--) {
      const same = before[old] === after[now];
      common[old * width + now] = same ? from(old + 1, now + 1) + 1 : Math.max(from(old + 1, now), from(old, now + 1));
    }
  }
  const lines = [];
  for (let old = 0, now = 0; old < before.length || now < after.length;) {
    if (before[old] === after[now]) {
      lines.push({ sign: ' ', text: before[old++] });
      now++;
    } else if (old < before.length && (now === after.length || from(old + 1, now) >= from(old, now + 1))) {
      lines.push({ sign: '-', text: before[old++] });
    } else {
      lines.push({ sign: '+', text: after[now++] });
    }
  }
  return lines;
}

/**
 * How many lines were added and removed.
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
 * @param {string} path
 */
export function diffView(diff, path) {
  const lines = linesOf(diff).map(({ sign, text }) =>
    h(sign === '+' ? 'ins' : sign === '-' ? 'del' : 'span', { 'data-sign': sign }, text),
  );
  return h('div.diff', null, h('div.file', null, path), lines.length > 0 && h('pre', null, lines));
}
