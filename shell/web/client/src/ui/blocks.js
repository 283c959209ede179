/** @import { Block } from '../../types/model.js' */
/** @import { Child } from './dom.js' */
/** @import { ToolBlock } from './launch.js' */
/** @import { Words } from './words.js' */
import { diffCounts, diffView } from './diff.js';
import { h } from './dom.js';
import { icon, mark } from './icons.js';
import { markdown } from './markdown.js';

/**
 * A block starts in its usual state, folded or not, and the reader can flip it.
 * @typedef {{ words: Words, cwd?: string | null, flipped: boolean, flip: () => void }} Setting
 */

/** Characters that are shown before the reader asks for the rest. */
const SHOWN = { user: 900, assistant: 20_000, notice: 300, error: 900 };
/** A change of no more characters than this starts unfolded. */
const SMALL_DIFF = 1200;

/**
 * Any block but a launch.
 * @param {Block} block
 * @param {Setting} setting
 * @returns {Child}
 */
export function blockView(block, setting) {
  const { words, flipped } = setting;
  switch (block.kind) {
    case 'user':
      return [h('span.unseen', null, words.get('web.prompt')), shortened(block, setting, markdown)];
    case 'assistant':
      return shortened(block, setting, markdown);
    case 'notice':
    case 'error':
      return shortened(block, setting, (text) => h('p.plain', null, text));
    case 'thought': {
      const gist = h('span.clip', null, !flipped && block.text.slice(0, 200).replace(/\*\*|`/g, ''));
      const line = [icon('thought'), h('span.name', null, words.get('web.thought')), gist];
      return fold(line, flipped, setting, () => markdown(block.text));
    }
    case 'tool':
      return tool(block, setting);
    case 'plan':
      return plan(block, words);
    case 'permission':
      return permission(block, words);
    default:
      return h('p.plain.muted', null, words.get('web.block.unknown'));
  }
}

/**
 * @param {{ kind: keyof SHOWN, text: string }} block
 * @param {Setting} setting
 * @param {(text: string) => Child} view
 */
function shortened({ kind, text }, { words, flipped, flip }, view) {
  if (text.length <= SHOWN[kind] * 1.25) return view(text);
  const button = h('button.more', { type: 'button', onclick: flip }, words.get(flipped ? 'web.less' : 'web.more'));
  return [view(flipped ? text : `${text.slice(0, SHOWN[kind]).toWellFormed()}…`), button];
}

/**
 * @param {Child} line
 * @param {boolean} open
 * @param {Setting} setting
 * @param {() => Child} body
 */
function fold(line, open, { flip }, body) {
  const button = h(
    'button.fold',
    { type: 'button', 'aria-expanded': String(open), onclick: flip },
    line,
    icon(open ? 'down' : 'right'),
  );
  return [button, open && h('div.unfolded', null, body())];
}

/**
 * @param {ToolBlock} call
 * @param {Setting} setting
 */
function tool(call, setting) {
  const { name, title, preview, output, status } = call;
  const { words, cwd } = setting;
  const diffs = preview?.type === 'diff' ? preview.diffs : [];
  const size = diffs.reduce((sum, diff) => sum + [diff.patch, diff.oldText, diff.newText].join('').length, 0);
  const usuallyOpen = size > 0 && size <= SMALL_DIFF && status !== 'failed';
  const unfinished = status === 'pending' || status === 'in_progress';
  const line = [
    call.active ? mark('running') : icon(call.toolKind ?? 'other'),
    name && h('span.name.clip', null, name),
    h('span.clip.subject', null, subject(call, cwd)),
    diffCounts(diffs),
    status !== 'completed' &&
      h(
        call.active ? 'span.unseen' : 'span.status',
        { 'data-state': status },
        words.named('web.step', unfinished && !call.active ? 'unanswered' : status),
      ),
  ];
  const input =
    preview?.type === 'command' ? preview.command : preview?.type === 'path' ? preview.path : !preview && title;
  const result = output && (setting.flipped || !usuallyOpen) && h('pre.output', { tabindex: 0 }, output);
  return fold(line, usuallyOpen !== setting.flipped, setting, () => [
    input && h('pre.input', null, input),
    diffs.map((diff) => diffView(diff, within(diff.path, cwd))),
    result || (!diffs.length && !unfinished && h('p.plain.muted', null, words.get('web.tool.silent'))),
  ]);
}

/**
 * A call's title without the tool's name, which stands beside it.
 * @param {ToolBlock} call
 * @param {Setting['cwd']} cwd
 */
function subject({ name, title, toolKind, preview }, cwd) {
  // A title is cut to a line, which takes a long path's most useful end.
  if (preview?.type === 'diff' && preview.diffs.length)
    return preview.diffs.map(({ path }) => within(path, cwd)).join(', ');
  if (preview?.type === 'path' && toolKind === 'read') return within(preview.path, cwd);
  const prefix = [`${name}: `, `${name} `].find((start) => `${title} `.startsWith(start));
  return title?.slice(prefix?.length);
}

/**
 * @param {string} path
 * @param {Setting['cwd']} cwd
 */
function within(path, cwd) {
  return cwd && path.startsWith(cwd) && /[\\/]/.test(path.charAt(cwd.length)) ? path.slice(cwd.length + 1) : path;
}

/**
 * @param {Extract<Block, { kind: 'plan' }>} block
 * @param {Words} words
 */
function plan({ entries, markdown: text }, words) {
  const done = entries.filter((entry) => entry.status === 'completed').length;
  const steps = entries.map(({ status, content }) =>
    h(
      'li',
      { 'data-step': status },
      mark(status === 'in_progress' ? 'current' : status),
      h('span.unseen', null, words.named('web.step', status)),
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

/**
 * @param {Extract<Block, { kind: 'permission' }>} block
 * @param {Words} words
 */
function permission({ title, options, pending, selectedOptionId }, words) {
  const chosen = options.find((option) => option.optionId === selectedOptionId)?.name;
  const answer = pending ? words.get('web.permission.pending') : (chosen ?? words.get('web.permission.closed'));
  return [
    h(
      'div.heading',
      null,
      h('span.lead', null, pending && mark('waiting'), words.get('web.permission')),
      h('span.muted', null, answer),
    ),
    title && h('p.plain', null, title),
  ];
}
