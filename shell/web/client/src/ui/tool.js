// Renders a tool call that is not a launch: one line, which unfolds to the call's input and output.

/** @import { Diff } from '../../types/model.js' */
/** @import { BlockOptions } from './blocks.js' */
/** @import { ToolBlock } from './launch.js' */
/** @import { Formatter } from './formatter.js' */
import { textBesideAttachments } from './attachments.js';
import { diffCounts, diffView } from './diff.js';
import { h } from './dom.js';
import { collapsible } from './fold.js';
import { icon, statusIcon } from './icons.js';

/** A diff of at most this many characters is expanded by default. */
const AUTO_EXPAND_DIFF_CHARS = 1200;

/**
 * @param {ToolBlock} call
 * @param {BlockOptions} options
 */
export function toolView(call, options) {
  const { name, title, preview, status } = call;
  const output = textBesideAttachments(call.output ?? '', call.attachments);
  const { words, cwd } = options;
  const diffs = preview?.type === 'diff' ? preview.diffs : [];
  const size = diffs.reduce((sum, diff) => sum + [diff.patch, diff.oldText, diff.newText].join('').length, 0);
  const openByDefault = diffs.length > 0 && size <= AUTO_EXPAND_DIFF_CHARS && status !== 'failed';
  const unfinished = status === 'pending' || status === 'in_progress';
  const line = [
    call.active ? statusIcon('running') : icon(call.toolKind ?? 'other'),
    name && h('span.name.clip', null, name),
    h('span.clip.subject', null, toolSubject(call, cwd)),
    diffCounts(diffs),
    exitLabel(call, words),
    status !== 'completed' &&
      h(
        call.active ? 'span.visually-hidden' : 'span.status',
        { 'data-state': status },
        words.named('web.step', unfinished && !call.active ? 'unanswered' : status),
      ),
  ];
  /** @type {string | null | undefined} */
  let input;
  if (!preview) input = call.rawInput == null ? title : JSON.stringify(call.rawInput, null, 2);
  else if (preview.type === 'command') input = preview.command;
  else if (preview.type === 'path') input = preview.path;
  const result = output && (options.toggled || !openByDefault) && h('pre.output', { tabindex: 0 }, output);
  const isSilent = !diffs.length && !unfinished && !call.attachments?.length;
  return collapsible(line, openByDefault !== options.toggled, options, () => [
    input && h('pre.input', null, input),
    locationList(call, cwd),
    diffs.map((diff) => diffView(diff, diffHeading(diff, options))),
    result || (isSilent && h('p.plain.muted', null, words.get('web.tool.silent'))),
  ]);
}

/**
 * Lists the places that a call touches, as `path:line`, except those that its preview already shows.
 * @param {ToolBlock} call
 * @param {BlockOptions['cwd']} cwd
 */
function locationList({ locations = [], preview }, cwd) {
  const shown = new Set(preview?.type === 'diff' ? preview.diffs.flatMap((diff) => [diff.path, diff.oldPath]) : []);
  if (preview?.type === 'path') shown.add(preview.path);
  const items = locations
    .filter(({ path, line }) => line != null || !shown.has(path))
    .map(({ path, line }) => h('div', null, relativePath(path, cwd), line != null && `:${line}`));
  return items.length > 0 && h('div.file', null, items);
}

/**
 * Names a diff's file, and says what happens to it if that is more than a change of its content.
 * @param {Diff} diff
 * @param {BlockOptions} options
 */
function diffHeading({ path, oldPath, operation }, { words, cwd }) {
  const name = relativePath(path, cwd);
  if (operation === 'add' || operation === 'delete') return `${name} · ${words.get(`web.diff.${operation}`)}`;
  if (!oldPath || (operation !== 'move' && operation !== 'copy')) return name;
  return `${name} · ${words.get(`web.diff.${operation}`, { path: relativePath(oldPath, cwd) })}`;
}

/**
 * Says how a call's command ended, once it has.
 * @param {ToolBlock} call
 * @param {Formatter} words
 */
function exitLabel({ terminal }, words) {
  const { exitCode: code, signal } = terminal ?? {};
  if (signal) return h('span.exit.removed', null, words.get('terminal.signal', { signal }));
  return code != null && h(code ? 'span.exit.removed' : 'span.exit', null, words.get('terminal.exitCode', { code }));
}

/**
 * Returns the text beside a tool's name: the paths that the call reads or edits, or its title without the name.
 * @param {ToolBlock} call
 * @param {BlockOptions['cwd']} cwd
 */
function toolSubject({ name, title, toolKind, preview }, cwd) {
  // Prefer the path to the title. A title is truncated to one line, which can cut off the file name.
  if (preview?.type === 'diff' && preview.diffs.length)
    return preview.diffs.map(({ path }) => relativePath(path, cwd)).join(', ');
  if (preview?.type === 'path' && toolKind === 'read') return relativePath(preview.path, cwd);
  const prefix = [`${name}: `, `${name} `].find((start) => `${title} `.startsWith(start));
  return title?.slice(prefix?.length);
}

/**
 * Returns `path` relative to `cwd` if it is inside that directory, and unchanged otherwise.
 * @param {string} path
 * @param {BlockOptions['cwd']} cwd
 */
function relativePath(path, cwd) {
  return cwd && path.startsWith(cwd) && /[\\/]/.test(path.charAt(cwd.length)) ? path.slice(cwd.length + 1) : path;
}
