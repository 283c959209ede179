// Renders links, and text that is shown as it was typed.

/** @import { Child } from './dom.js' */
import { h } from './dom.js';
import { infoButton } from './popover.js';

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
 * Renders a link. Only `http` and `https` URLs can be followed; any other target is shown as text, on request if
 * the label is not the target itself.
 * @param {string} href
 * @param {Child} label
 */
export function link(href, label) {
  const props = { href, title: href, target: '_blank', rel: 'noopener noreferrer' };
  if (/^https?:\/\//i.test(href)) return h('a', props, label);
  if (!href || label === href) return h('span.path', null, label);
  return infoButton(label, () => h('code', null, href), { title: href, class: 'path' });
}
