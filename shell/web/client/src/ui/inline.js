// Renders inline Markdown: code spans, links, bold, italic and strikethrough. `markdown.js` handles the block level.

/** @import { Child } from './dom.js' */
import { h } from './dom.js';

// Every pattern has a maximum length, so that text with many unclosed delimiters is still parsed in linear time.
const SPAN = new RegExp(
  [
    /\\(?<escaped>[!-/:-@[-`{-~])/,
    /(?<!`)(?<ticks>`{1,3})(?!`)(?<code>.{1,500}?)(?<!`)\k<ticks>(?!`)/,
    /!?\[(?<label>[^[\]\n]{0,300})\]\((?<href>(?:[^\s()]|\([^\s()]{0,100}\)){1,2000})(?: "[^"\n]{0,200}")?\)/,
    /(?<bare>https?:\/\/[^\s<>"`，。；）]{0,2000}[^\s<>"`.,;:!?')\]*，。；）])/,
    /\*\*(?=\S)(?<strong>.{1,500}?)(?<=\S)\*\*(?!\*)/,
    /~~(?=\S)(?<struck>.{1,500}?)~~/,
    /(?<![\w*])\*(?=[^\s*])(?<starred>[^*\n]{1,500})(?<=\S)\*/,
    /(?<!\w)_(?=[^\s_])(?<underscored>[^_\n]{1,500})(?<=\S)_(?!\w)/,
  ]
    .map((pattern) => pattern.source)
    .join('|'),
  'g',
);

/**
 * Renders inline Markdown. HTML stays text and an image becomes a link, so no script runs and nothing is fetched.
 * @param {string} text
 * @returns {Child[]}
 */
export function inline(text) {
  const parts = [];
  let end = 0;
  for (const match of text.matchAll(SPAN)) {
    parts.push(text.slice(end, match.index), span(match.groups ?? {}));
    end = match.index + match[0].length;
  }
  return [parts, text.slice(end)];
}

/** @param {Record<string, string | undefined>} found */
function span({ escaped, code, label, href, bare, strong, struck, starred, underscored }) {
  if (code) return h('code', null, code);
  if (href) return link(href, label ? label.replace(/`|\*\*/g, '') : href);
  if (bare) return link(bare, bare);
  if (strong) return h('strong', null, inline(strong));
  if (struck) return h('del', null, inline(struck));
  return escaped ?? h('em', null, inline(starred ?? underscored ?? ''));
}

/** A web address in running text. Punctuation at its end belongs to the sentence. */
const ADDRESS = /(https?:\/\/(?:[^\s<>"`()，。；（）]|\([^\s<>"`()]{0,100}\)){1,2000}(?<![.,;:!?'\]*]))/;

/**
 * Renders what a user typed, or what was sent to an agent in a user's place. It is not Markdown, so every character
 * and all white space are kept.
 * @param {string} text
 */
export function typedText(text) {
  return h('p.typed', null, withLinks(text));
}

/**
 * Renders text in which web addresses can be followed.
 * @param {string} text
 * @returns {Child[]}
 */
export function withLinks(text) {
  return text.split(ADDRESS).map((part, index) => (index % 2 ? link(part, part) : part));
}

/**
 * Renders a link. Only `http` and `https` URLs can be followed; any other target is shown as text.
 * @param {string} href
 * @param {string} label
 */
export function link(href, label) {
  if (!/^https?:\/\//i.test(href)) return h('span.path', { title: href }, label);
  return h('a', { href, title: href, target: '_blank', rel: 'noopener noreferrer' }, label);
}
