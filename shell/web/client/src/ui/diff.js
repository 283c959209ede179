// Renders a file change as added and removed lines.

/** @import { Diff } from '../../types/model.js' */
/** @import { BlockOptions } from './blocks.js' */
/** @import { DiffLine } from './diff-lines.js' */
/** @import { Formatter } from './formatter.js' */
import { cutNote, missingBytes, noteLine } from './cut.js';
import { colouredDiff } from './diff-colours.js';
import { changesOf, countSign } from './diff-lines.js';
import { h } from './dom.js';

/**
 * Renders the numbers of added and removed lines, such as "+3 −1". There are none unless those of all diffs are known.
 * @param {Diff[]} diffs
 */
export function diffCounts(diffs) {
  let added = 0;
  let removed = 0;
  for (const diff of diffs) {
    const { counts } = changesOf(diff);
    // A file that is only renamed has no lines to count.
    if (!counts && diff.operation !== 'move' && diff.operation !== 'copy') return null;
    added += counts?.added ?? 0;
    removed += counts?.removed ?? 0;
  }
  return (
    added + removed > 0 && [h('span.added.figure', null, `+${added}`), h('span.removed.figure', null, `−${removed}`)]
  );
}

/**
 * Renders a call's diffs.
 * @param {Diff[]} diffs
 * @param {BlockOptions} options
 */
export function diffViews(diffs, options) {
  // The first of several changes to a file may have the hunks of them all.
  const shown = diffs.filter((diff, index) => diff.hunks !== '' || diffs[index - 1]?.path !== diff.path);
  return shown.map((diff) =>
    h(
      'div.diff',
      null,
      h('div.file', null, h('span', null, heading(diff, options)), shown.length > 1 && diffCounts([diff])),
      diffBody(diff, options),
    ),
  );
}

/**
 * @param {Diff} diff
 * @param {BlockOptions} options
 */
function diffBody(diff, { words, markup, details }) {
  const { lines, counts, isCut } = changesOf(diff);
  const shown = lines.slice(0, details.maxLines);
  const coloured = colouredDiff(shown, diff.path, markup);
  const digits = String(shown.reduce((most, { number = 0 }) => Math.max(most, number), 0) || '').length;
  const rows = shown.map(({ sign, text, number }, index) => {
    if (sign === '@') return h('span.hunk', null, text);
    if (sign === 'before' || sign === 'after') return h('span.hunk', null, words.get(`web.diff.${sign}`));
    const props = { 'data-gutter': `${String(number ?? '').padStart(digits)} ${sign === '-' ? '−' : sign}` };
    return h(sign === '+' ? 'ins' : sign === '-' ? 'del' : 'span', props, coloured[index]);
  });
  const more = h('button.more', { type: 'button', onclick: details.showMoreLines }, words.get('web.cut.more'));
  return [
    rows.length > 0 && h('pre', { style: { '--gutter': `${digits + 3}ch` } }, rows),
    !lines.length && counts && diff.hunks === '' && h('p.plain.muted', null, words.get('web.diff.same')),
    isCut && cutNote(missingText(diff, shown, words), details, words),
    !isCut && shown.length < lines.length && noteLine(words.count('web.cut.lines', lines.length - shown.length), more),
  ];
}

/**
 * @param {Diff} diff
 * @param {DiffLine[]} shown
 * @param {Formatter} words
 */
function missingText(diff, shown, words) {
  const { added = 0, removed = 0 } = changesOf(diff).counts ?? {};
  const missing = added + removed - countSign(shown, '+') - countSign(shown, '-');
  return missing > 0 ? words.count('web.cut.changes', missing) : missingBytes(diff.omittedBytes, words);
}

/**
 * Names a diff's file, and says what happens to it if the lines do not.
 * @param {Diff} diff
 * @param {BlockOptions} options
 */
function heading(diff, { words, cwd }) {
  const { path, oldPath, operation } = diff;
  const parts = [relativePath(path, cwd)];
  if (operation === 'add' || operation === 'delete') parts.push(words.get(`web.diff.${operation}`));
  if (oldPath && (operation === 'move' || operation === 'copy'))
    parts.push(words.get(`web.diff.${operation}`, { path: relativePath(oldPath, cwd) }));
  if (diff.replacesAll) parts.push(words.get('web.diff.every'));
  if (changesOf(diff).lines[0]?.sign === 'after') parts.push(words.get('web.diff.unknownOld'));
  return parts.join(' · ');
}

/**
 * Returns `path` relative to `cwd` if it is inside that directory, and unchanged otherwise.
 * @param {string} path
 * @param {BlockOptions['cwd']} cwd
 */
export function relativePath(path, cwd) {
  return cwd && path.startsWith(cwd) && /[\\/]/.test(path.charAt(cwd.length)) ? path.slice(cwd.length + 1) : path;
}
