// Renders an agent's plan.

/** @import { Block } from '../../types/model.js' */
/** @import { BlockOptions } from './blocks.js' */
import { h } from './dom.js';
import { statusIcon } from './icons.js';
import { markdown } from './markdown.js';

/**
 * @param {Extract<Block, { kind: 'plan' }>} block
 * @param {BlockOptions} options
 */
export function planView({ entries, markdown: text }, { words, markup }) {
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
    text && markdown(text, markup),
    entries.length > 0 && h('ol.steps', null, steps),
  ];
}
