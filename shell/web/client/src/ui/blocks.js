// Renders the blocks of a conversation: prompts, replies, thoughts and tool calls. Launches are rendered by
// `launch.js`, plans by `plan.js`, and what an agent asks of the user by `requests.js`.

/** @import { Attachment, Block } from '../../types/model.js' */
/** @import { Markup } from '../markup/markup.js' */
/** @import { Draft } from './answer.js' */
/** @import { Details } from './call-details.js' */
/** @import { Child } from './dom.js' */
/** @import { Formatter } from './formatter.js' */
import { textBesideAttachments } from './attachments.js';
import { h } from './dom.js';
import { collapsible } from './fold.js';
import { icon } from './icons.js';
import { typedText } from './inline.js';
import { markdown } from './markdown.js';
import { askedQuestions, permissionView, questionView } from './requests.js';
import { toolView } from './tool.js';

/**
 * Each block is either collapsed or expanded by default. `toggled` is true if the user has chosen the other state.
 * `draft` is given if the block is a request that the user can answer here.
 * @typedef {object} BlockOptions
 * @property {Formatter} words
 * @property {Markup} [markup]
 * @property {string | null} [cwd]
 * @property {boolean} toggled
 * @property {() => void} toggle
 * @property {Details} details
 * @property {Draft} [draft]
 * @property {boolean} [isAskedBelow] Whether the next block is a request that shows this tool call's questions.
 * @property {boolean} [isWaiting] Whether this tool call waits for the user's permission or answer.
 */

/** How many characters of each kind of block are shown until the user expands it. */
const TRUNCATE_AT = { user: 900, assistant: 20_000, notice: 300, error: 900 };

/**
 * Renders any block that is neither a launch nor a plan.
 * @param {Block} block
 * @param {BlockOptions} options
 * @returns {Child}
 */
export function blockView(block, options) {
  const { words, toggled } = options;
  switch (block.kind) {
    case 'user':
      return [
        h('span.visually-hidden', null, words.get('web.prompt')),
        truncatedText(block, options, (text, limit) => typedText(cut(text, limit))),
      ];
    case 'assistant':
      return truncatedText(block, options, (text, limit) => markdown(text, options.markup, limit));
    case 'notice':
    case 'error':
      return truncatedText(block, options, (text, limit) =>
        h(isLaidOut(text) ? 'pre.plain' : 'p.plain', null, cut(text, limit)),
      );
    case 'thought': {
      const excerpt = h('span.clip', null, !toggled && block.text.slice(0, 200).replace(/\*\*|`/g, ''));
      const line = [icon('thought'), h('span.name', null, words.get('web.thought')), excerpt];
      return collapsible(line, toggled, options, () => markdown(block.text, options.markup));
    }
    case 'tool':
      return [toolView(block, options), !options.isAskedBelow && askedQuestions(block, words)];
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
 * @param {(text: string, limit: number) => Child} view
 */
function truncatedText(block, { words, toggled, toggle }, view) {
  const { kind } = block;
  const text = textBesideAttachments(block.text, block.attachments);
  if (text.length <= TRUNCATE_AT[kind] * 1.25) return view(text, Infinity);
  const count = words.number(text.length - TRUNCATE_AT[kind]);
  const button = h(
    'button.more',
    { type: 'button', onclick: toggle },
    words.get(toggled ? 'web.less' : 'web.cut.text', { count }),
  );
  return [view(text, toggled ? Infinity : TRUNCATE_AT[kind]), button];
}

/**
 * Whether a text has lines that are aligned with spaces, as a command's output has. Those need a fixed-width font.
 * @param {string} text
 */
function isLaidOut(text) {
  return text.includes('\n') && / {2}|\t/.test(text);
}

/**
 * @param {string} text
 * @param {number} limit
 */
function cut(text, limit) {
  return text.length > limit ? `${text.slice(0, limit).toWellFormed()}…` : text;
}
