// Renders an agent's plan. A step that the harness links to a child has a button that opens it.

/** @import { Agent, Block, PlanEntry } from '../../types/model.js' */
/** @import { DrawContext } from './element.js' */
/** @import { ListEntry } from './entries.js' */
/** @typedef {Extract<Block, { kind: 'plan' }>} PlanBlock */
import { h } from './dom.js';
import { agentEntry, launchEntry, shownStatus } from './entries.js';
import { icon, statusIcon } from './icons.js';
import { markdown } from './markdown.js';
import { openButton } from './open-button.js';

/**
 * @param {PlanBlock} block
 * @param {{ parent: Agent, selected?: Agent }} agents
 * @param {DrawContext} context
 */
export function planView({ entries, markdown: text }, { parent, selected }, context) {
  const { words, session, markup } = context;
  const children = entries.some(isLinked) ? session.agents.filter((agent) => agent.parentId === parent.id) : [];
  const done = entries.filter((entry) => entry.status === 'completed').length;
  const steps = entries.map((step) => {
    const linked = linkedEntries(step, parent, children, words);
    return h(
      'li',
      { 'data-step': step.status },
      statusIcon(step.status === 'in_progress' ? 'current' : step.status),
      h('span.visually-hidden', null, words.named('web.step', step.status)),
      h(
        'span.step',
        null,
        h('span', null, step.content),
        linked.map((entry) => stepButton(entry, entry.source === selected, context)),
        !linked.length && step.owner && h('span.badge.clip', null, step.owner),
      ),
    );
  });
  const progress =
    entries.length > 0 && h('span.figure', null, words.get('web.progress', { done, total: entries.length }));
  return [
    h('div.heading', null, words.get('web.plan'), progress),
    text && markdown(text, markup),
    entries.length > 0 && h('ol.steps', null, steps),
  ];
}

/**
 * Whether a step names a launch or an owner, so that its view depends on the agent's children.
 * @param {PlanEntry} step
 */
export function isLinked({ toolCallIds, owner }) {
  return Boolean(toolCallIds?.length || owner);
}

/**
 * Returns the children that work on a step, as `PlanEntry::is_linked_to` finds them, and its launches that have none.
 * @param {PlanEntry} step
 * @param {Agent} parent
 * @param {Agent[]} children
 * @param {DrawContext['words']} words
 * @returns {ListEntry[]}
 */
function linkedEntries({ toolCallIds = [], owner }, parent, children, words) {
  const linked = children.filter(
    ({ id, name, toolCallId }) => toolCallIds.includes(toolCallId ?? '') || (owner && [id, name].includes(owner)),
  );
  const childless = toolCallIds.filter((call) => !linked.some((child) => child.toolCallId === call));
  // One patch may remove a launch before the next adds its child. The button must outlast that, to keep the focus.
  const unlisted = {
    order: Infinity,
    title: words.get('kind.subagent'),
    detail: { enabled: false, label: words.get('status.unknown') },
  };
  const launches = childless.map(
    (toolCallId) => parent.launches.find((launch) => launch.toolCallId === toolCallId) ?? { ...unlisted, toolCallId },
  );
  const entries = [...linked.map(agentEntry), ...launches.map((launch) => launchEntry(parent.id, launch))];
  return entries.sort((a, b) => a.source.order - b.source.order);
}

/**
 * @param {ListEntry} entry
 * @param {boolean} selected
 * @param {DrawContext} context
 */
function stepButton(entry, selected, context) {
  const { state, label } = shownStatus(entry, context);
  return openButton(
    entry,
    { key: entry.key, 'aria-current': selected && 'true', 'data-state': state },
    statusIcon(state),
    h('span.clip', null, entry.title),
    h('span.status', { 'data-state': state }, label),
    icon('right'),
  );
}
