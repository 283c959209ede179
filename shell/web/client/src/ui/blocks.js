// Renders the blocks of a conversation: prompts, replies, thoughts, tool calls and plans. Tool calls that launch
// subagents are rendered by `launch.js`, and what an agent asks of the user by `requests.js`.

/** @import { Attachment, Block, Diff } from '../../types/model.js' */
/** @import { Draft } from './answer.js' */
/** @import { Child } from './dom.js' */
/** @import { ToolBlock } from './launch.js' */
/** @import { Formatter } from './formatter.js' */
import { textBesideAttachments } from './attachments.js';
import { diffCounts, diffView } from './diff.js';
import { h } from './dom.js';
import { icon, statusIcon } from './icons.js';
import { markdown } from './markdown.js';
import { fieldViews, permissionView, questionView } from './requests.js';

/**
 * Each block is either collapsed or expanded by default. `toggled` is true if the user has chosen the other state.
 * `draft` is given if the block is a request that the user can answer here.
 * @typedef {object} BlockOptions
 * @property {Formatter} words
 * @property {string | null} [cwd]
 * @property {boolean} toggled
 * @property {() => void} toggle
 * @property {Draft} [draft]
 * @property {boolean} [isAskedBelow] Whether the next block is a request that shows this tool call's questions.
 */

/** How many characters of each kind of block are shown until the user expands it. */
const TRUNCATE_AT = { user: 900, assistant: 20_000, notice: 300, error: 900 };
/** A diff of at most this many characters is expanded by default. */
const AUTO_EXPAND_DIFF_CHARS = 1200;

/**
 * Renders any block that is not a launch.
 * @param {Block} block
 * @param {BlockOptions} options
 * @returns {Child}
 */
export function blockView(block, options) {
  const { words, toggled } = options;
  switch (block.kind) {
    case 'user':
      return [h('span.visually-hidden', null, words.get('web.prompt')), truncatedText(block, options, markdown)];
    case 'assistant':
      return truncatedText(block, options, markdown);
    case 'notice':
    case 'error':
      return truncatedText(block, options, (text) => h('p.plain', null, text));
    case 'thought': {
      const excerpt = h('span.clip', null, !toggled && block.text.slice(0, 200).replace(/\*\*|`/g, ''));
      const line = [icon('thought'), h('span.name', null, words.get('web.thought')), excerpt];
      return collapsible(line, toggled, options, () => markdown(block.text));
    }
    case 'tool':
      return [
        toolView(block, options),
        block.questions && !options.isAskedBelow && h('div.questions', null, fieldViews(block.questions, words)),
      ];
    case 'plan':
      return planView(block, words);
    case 'permission':
      return permissionView(block, words, options.draft);
    case 'question':
      return questionView(block, words, options.draft);
    default:
      return h('p.plain.muted', null, words.get('web.block.unknown'));
  }
}

/**
 * Renders text, cut short with a button to expand it. Text that is only a little over the limit is shown in full.
 * @param {{ kind: keyof TRUNCATE_AT, text: string, attachments?: Attachment[] }} block
 * @param {BlockOptions} options
 * @param {(text: string) => Child} view
 */
function truncatedText(block, { words, toggled, toggle }, view) {
  const { kind } = block;
  const text = textBesideAttachments(block.text, block.attachments);
  if (text.length <= TRUNCATE_AT[kind] * 1.25) return view(text);
  const button = h('button.more', { type: 'button', onclick: toggle }, words.get(toggled ? 'web.less' : 'web.more'));
  return [view(toggled ? text : `${text.slice(0, TRUNCATE_AT[kind]).toWellFormed()}…`), button];
}

/**
 * @param {Child} line
 * @param {boolean} open
 * @param {BlockOptions} options
 * @param {() => Child} body
 */
function collapsible(line, open, { toggle }, body) {
  const button = h(
    'button.fold',
    { type: 'button', 'aria-expanded': String(open), onclick: toggle },
    line,
    icon(open ? 'down' : 'right'),
  );
  return [button, open && h('div.unfolded', null, body())];
}

/**
 * @param {ToolBlock} call
 * @param {BlockOptions} options
 */
function toolView(call, options) {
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

/**
 * @param {Extract<Block, { kind: 'plan' }>} block
 * @param {Formatter} words
 */
function planView({ entries, markdown: text }, words) {
  const done = entries.filter((entry) => entry.status === 'completed').length;
  const steps = entries.map(({ status, content }) =>
    h(
      'li',
      { 'data-step': status },
      statusIcon(status === 'in_progress' ? 'current' : status),
      h('span.visually-hidden', null, words.named('web.step', status)),
      content,
    ),
  );
  const progress =
    entries.length > 0 && h('span.figure', null, words.get('web.progress', { done, total: entries.length }));
  return [
    h('div.heading', null, words.get('web.plan'), progress),
    text && markdown(text),
    entries.length > 0 && h('ol.steps', null, steps),
  ];
}
