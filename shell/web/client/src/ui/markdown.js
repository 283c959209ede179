// Renders the subset of Markdown that agents write. This file parses the block level, and `inline.js` parses the text
// inside each block.

/** @import { Child } from './dom.js' */
/**
 * Tries to parse a block that starts at line `at`. Returns its view and the index of the line after it.
 * @typedef {(lines: string[], at: number, depth: number) => [Child, number] | undefined} BlockParser
 */
import { h } from './dom.js';
import { inline } from './inline.js';

/** Quotes and lists that are nested deeper than this are shown as plain text. */
const MAX_DEPTH = 8;
const MAX_COLUMNS = 40;

const FENCE = /^( {0,3})(`{3,}(?!.*`)|~{3,})/;
const HEADING = /^ {0,3}(#{1,6}) (.*)/;
const RULE = /^ {0,3}(?:-{3,}|\*{3,}|_{3,}) *$/;
const QUOTE = /^ {0,3}> ?/;
const ITEM = /^( {0,3})([-*+]|\d{1,9}[.)]) {1,4}/;
const TASK = /^\[([ xX])\] /;

/** @type {BlockParser[]} */
const BLOCK_PARSERS = [parseFence, parseHeading, parseRule, parseQuote, parseList, parseTable];

/**
 * Renders Markdown with paragraphs, headings, code blocks, quotes, lists and tables.
 * @param {string} text
 */
export function markdown(text) {
  return h('div.prose', null, parseBlocks(text.split(/\r?\n/), 0));
}

/**
 * @param {string[]} lines
 * @param {number} depth
 * @returns {Child[]}
 */
function parseBlocks(lines, depth) {
  if (depth > MAX_DEPTH) return [h('p', null, lines.join('\n'))];
  /** @type {Child[]} */
  const views = [];
  /** @type {string[]} */
  let paragraph = [];
  const endParagraph = () => {
    if (paragraph.length) views.push(h('p', null, inline(paragraph.join('\n'))));
    paragraph = [];
  };
  for (let at = 0; at < lines.length;) {
    let found;
    for (const parse of BLOCK_PARSERS) found ??= parse(lines, at, depth);
    if (found || !lines[at].trim()) endParagraph();
    else paragraph.push(lines[at]);
    views.push(found?.[0]);
    at = found?.[1] ?? at + 1;
  }
  endParagraph();
  return views;
}

/**
 * Returns the index of the first line, starting from `at`, for which `belongs` is false.
 * @param {string[]} lines
 * @param {number} at
 * @param {(line: string) => boolean} belongs
 */
function skipWhile(lines, at, belongs) {
  while (at < lines.length && belongs(lines[at])) at++;
  return at;
}

/** @param {string} line */
function indentOf(line) {
  return line.length - line.trimStart().length;
}

/**
 * @param {string[]} lines
 * @param {number} width
 */
function outdent(lines, width) {
  return lines.map((line) => line.slice(Math.min(width, indentOf(line))));
}

/** @type {BlockParser} */
function parseFence(lines, at) {
  const [, indent, marks] = FENCE.exec(lines[at]) ?? [];
  if (!marks) return;
  const end = skipWhile(lines, at + 1, (line) => !(line.trimStart().startsWith(marks) && /^[`~]+$/.test(line.trim())));
  return [h('pre', null, outdent(lines.slice(at + 1, end), indent.length).join('\n')), end + 1];
}

/** @type {BlockParser} */
function parseHeading(lines, at) {
  const [, marks, text] = HEADING.exec(lines[at]) ?? [];
  // The surrounding page uses <h1> and <h2>, so headings in a conversation start at <h3>.
  return marks ? [h(marks.length > 2 ? 'h4' : 'h3', null, inline(text)), at + 1] : undefined;
}

/** @type {BlockParser} */
function parseRule(lines, at) {
  return RULE.test(lines[at]) ? [h('hr'), at + 1] : undefined;
}

/** @type {BlockParser} */
function parseQuote(lines, at, depth) {
  const end = skipWhile(lines, at, (line) => QUOTE.test(line));
  const inner = lines.slice(at, end).map((line) => line.replace(QUOTE, ''));
  return end > at ? [h('blockquote', null, parseBlocks(inner, depth + 1)), end] : undefined;
}

/** @type {BlockParser} */
function parseList(lines, at, depth) {
  const start = parseInt(ITEM.exec(lines[at])?.[2] ?? '');
  const ordered = !Number.isNaN(start);
  const items = [];
  while (true) {
    const item = ITEM.exec(lines[at] ?? '');
    if (!item || /\d/.test(item[2]) !== ordered) break;
    const [marker, indent] = item;
    const end = skipWhile(lines, at + 1, (line) => !line.trim() || indentOf(line) > indent.length + 1);
    const first = lines[at].slice(marker.length).replace(TASK, (_, tick) => (tick === ' ' ? '☐ ' : '☑ '));
    items.push(h('li', null, parseBlocks([first, ...outdent(lines.slice(at + 1, end), marker.length)], depth + 1)));
    at = end;
  }
  return items.length ? [ordered ? h('ol', { start }, items) : h('ul', null, items), at] : undefined;
}

/** @param {string} line */
function splitCells(line) {
  const inner = line.trim().replace(/^\||\|$/g, '');
  return inner.split(/(?<!\\)\|/).map((cell) => cell.trim());
}

/** @type {BlockParser} */
function parseTable(lines, at) {
  if (!lines[at].includes('|') || !lines[at + 1]?.includes('|')) return;
  const columns = splitCells(lines[at + 1]);
  if (columns.length > MAX_COLUMNS || !columns.every((cell) => /^:?-+:?$/.test(cell))) return;
  const end = skipWhile(lines, at + 2, (line) => line.includes('|'));
  const align = columns.map((cell) => cell.endsWith(':') && (cell.startsWith(':') ? 'center' : 'end'));
  /** @type {(tag: string, line: string) => Child} */
  const row = (tag, line) =>
    h(
      'tr',
      null,
      splitCells(line).map((cell, column) => h(tag, { class: align[column] }, inline(cell))),
    );
  const body = lines.slice(at + 2, end).map((line) => row('td', line));
  return [h('table', null, h('thead', null, row('th', lines[at])), h('tbody', null, body)), end];
}
