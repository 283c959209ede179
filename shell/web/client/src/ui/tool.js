// Renders a tool call that is not a launch: one line, which unfolds to the call's input and output.

/** @import { BlockOptions } from './blocks.js' */
/** @import { Details } from './call-details.js' */
/** @import { ToolBlock } from './launch.js' */
/** @import { Formatter } from './formatter.js' */
import { textBesideAttachments } from './attachments.js';
import { code } from './code.js';
import { cutNote, outputNote } from './cut.js';
import { changesOf } from './diff-lines.js';
import { diffCounts, diffViews, relativePath } from './diff.js';
import { h } from './dom.js';
import { withVisibleEscapes } from './escapes.js';
import { fieldsView, parseStructured } from './fields.js';
import { collapsible } from './fold.js';
import { icon, statusIcon } from './icons.js';
import { terminalText } from './terminal.js';

/** Diffs with at most this many characters in their lines are expanded by default. */
const AUTO_EXPAND_DIFF_CHARS = 1200;

/**
 * @param {ToolBlock} call
 * @param {BlockOptions} options
 */
export function toolView(call, options) {
  const { name, preview, status } = call;
  const { words, cwd, details } = options;
  const output = textBesideAttachments(call.output ?? '', call.attachments);
  const diffs = preview?.type === 'diff' ? preview.diffs : [];
  const size = diffs.flatMap((diff) => changesOf(diff).lines).reduce((sum, { text }) => sum + text.length + 1, 0);
  const changedNothing = status === 'failed' || status === 'cancelled';
  const openByDefault = diffs.length > 0 && size <= AUTO_EXPAND_DIFF_CHARS && !changedNothing;
  const unfinished = status === 'pending' || status === 'in_progress';
  const isWaiting = call.active && options.isWaiting;
  const line = [
    call.active ? statusIcon(isWaiting ? 'waiting' : 'running') : icon(call.toolKind ?? 'other'),
    name && h('span.name.clip', null, name),
    h('span.clip.subject', null, withVisibleEscapes(toolSubject(call, cwd) ?? '')),
    !changedNothing && diffCounts(diffs),
    exitLabel(call, words),
    status !== 'completed' &&
      h(
        call.active ? 'span.visually-hidden' : 'span.status',
        { 'data-state': status },
        isWaiting
          ? words.get('status.waiting')
          : words.named('web.step', unfinished && !call.active ? 'unanswered' : status),
      ),
  ];
  // The output of a small edit only repeats it, so it is shown together with the full input.
  const showsOutput = output && (!openByDefault || details.showsInput);
  const isSilent = !output && !diffs.length && !unfinished && !call.attachments?.length;
  return collapsible(line, openByDefault !== options.toggled, options, () => [
    inputView(call, options),
    locationList(call, cwd),
    diffViews(diffs, options),
    showsOutput && [outputView(output, call, options), outputNote(call, details, words)],
    isSilent && h('p.plain.muted', null, words.get('web.tool.silent')),
    (preview || !hasOwnInput(call, details)) && fullInput(call, options),
  ]);
}

/**
 * @param {string} output
 * @param {ToolBlock} call
 * @param {BlockOptions} options
 */
export function outputView(output, { toolKind }, { markup }) {
  // What a file holds or a command prints is shown as it is, also if it is JSON.
  const value = toolKind !== 'read' && toolKind !== 'execute' && parseStructured(output);
  return value ? fieldsView(value, 'output', markup) : h('pre.output', { tabindex: 0 }, terminalText(output));
}

/**
 * Whether the block came with its raw input, as it does in a store without a host.
 * @param {ToolBlock} call
 * @param {Details} details
 */
function hasOwnInput(call, details) {
  return call.rawInput != null && !details.whole;
}

/**
 * Renders the main part of a call's input. A diff has a view of its own.
 * @param {ToolBlock} call
 * @param {BlockOptions} options
 */
function inputView(call, { markup, details, cwd }) {
  const { preview } = call;
  if (preview?.type === 'command') return h('pre.input', null, code(preview.command, 'sh', markup));
  if (!preview && hasOwnInput(call, details)) return rawInputView(call, markup);
  const text = preview ? preview.type === 'path' && preview.path : toolSubject(call, cwd);
  return text && h('pre.input', null, withVisibleEscapes(text));
}

/**
 * @param {ToolBlock} call
 * @param {BlockOptions['markup']} markup
 */
function rawInputView({ rawInput }, markup) {
  return fieldsView(rawInput, 'input raw', markup);
}

/**
 * Renders the button that shows all of a call's arguments, and then those. Nothing if the store cannot give them.
 * @param {ToolBlock} call
 * @param {BlockOptions} options
 */
export function fullInput(call, { words, markup, details }) {
  const { showsInput, toggleInput, state, load } = details;
  if (call.rawInput == null && !load) return null;
  const props = { type: 'button', 'aria-expanded': String(showsInput), onclick: toggleInput };
  const button = h('button.disclosure', props, icon(showsInput ? 'down' : 'right'), words.get('web.tool.input'));
  if (!showsInput) return button;
  if (call.rawInput != null) return [button, rawInputView(call, markup)];
  if (state === 'failed') return [button, cutNote('', details, words)];
  return [button, h('p.plain.muted', null, words.get(state === 'loaded' ? 'web.tool.input.missing' : 'web.loading'))];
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
    return [...new Set(preview.diffs.map(({ path }) => relativePath(path, cwd)))].join(', ');
  if (preview?.type === 'path' && toolKind === 'read') return relativePath(preview.path, cwd);
  const prefix = [`${name}: `, `${name} `].find((start) => `${title} `.startsWith(start));
  return title?.slice(prefix?.length);
}
