/** @import { Agent, Block } from '../../types/model.js' */
/** @import { Scene } from './element.js' */
/** @import { Entry } from './entries.js' */
/** @typedef {Extract<Block, { kind: 'tool' }>} ToolBlock */
import { findAgent } from '../lookup.js';
import { h } from './dom.js';
import { agentEntry, elapsed, isActive, launchEntry } from './entries.js';
import { icon, mark } from './icons.js';
import { opener } from './opener.js';

/**
 * A launch as a card, with a control for each child. A workflow has many, and a launch that has none has one for itself.
 * @param {ToolBlock} call
 * @param {{ parent: Agent, selected?: Agent }} agents
 * @param {Scene} scene
 */
export function launchCard(call, { parent, selected }, scene) {
  const children = (call.childIds ?? []).flatMap((id) => findAgent(scene.session, id) ?? []);
  const entries = children.length ? children.map(agentEntry) : [childless(call, parent, scene)];
  const heading = [
    h('span.clip', null, call.launch?.description ?? call.title),
    scene.words.count('subagents', entries.length),
  ];
  return h(
    'div.launch',
    { 'data-call': call.toolCallId },
    entries.length > 1 && h('div.heading.muted', null, heading),
    entries.map((entry) => control(entry, note(entry, call), entry.source === selected, scene)),
  );
}

/**
 * @param {ToolBlock} call
 * @param {Agent} parent
 * @param {Scene} scene
 * @returns {Entry}
 */
function childless({ toolCallId, launch, title, name, detail, status }, parent, { words }) {
  const listed = parent.launches.find((known) => known.toolCallId === toolCallId);
  const entry = launchEntry(parent.id, {
    toolCallId,
    order: 0,
    title: listed?.title ?? launch?.description ?? title ?? name ?? '',
    agentType: launch?.agentType,
    detail: detail ?? { enabled: true, label: '' },
  });
  return entry.label ? entry : { ...entry, state: status, label: words.named('web.step', status) };
}

/**
 * Without a transcript, the call's result is all that is known.
 * @param {Entry} entry
 * @param {ToolBlock} call
 */
function note({ agent }, { output }) {
  if (!agent) return output;
  return summary(agent) || (agent.transcriptMissing ? output : null);
}

/**
 * What an agent is doing, or else how it ended, in a line of plain text.
 * @param {Agent} agent
 */
export function summary(agent) {
  const reason = agent.status !== 'running' && agent.status !== 'completed' && agent.evidence?.message;
  const report = agent.report
    ?.slice(0, 400)
    .replace(/^(?:#+ |[-*] |\|.*|```.*|---+)|\*\*|`/gm, '')
    .trim();
  return reason || (isActive(agent) ? agent.activity : report);
}

/**
 * @param {Entry} entry
 * @param {string | null | undefined} line
 * @param {boolean} selected
 * @param {Scene} scene
 */
function control(entry, line, selected, { words, now }) {
  const { agent, source, state, label } = entry;
  const spent =
    agent && agent.totalUsage.apiCalls > 0 && words.get('web.tokens', { count: words.tokens(agent.totalUsage) });
  const below = agent && agent.subtree.agents > 0 && words.count('subagents', agent.subtree.agents);
  return opener(
    entry,
    { 'aria-current': selected && 'true', 'data-state': state },
    mark(state),
    h('span.title.clip', null, source.title),
    h(
      'span.outcome',
      null,
      h('span.status', { 'data-state': state }, label),
      h('span.figure', null, elapsed(agent, words, now)),
    ),
    icon('right'),
    h(
      'span.about',
      null,
      h('span.badge', null, agent?.badge ?? words.get('kind.subagent')),
      source.agentType && h('span.type.clip', null, source.agentType),
      h('span.note.clip', { title: line?.slice(0, 400) }, line?.slice(0, 400)),
      h('span.figure', null, [below, spent].filter(Boolean).join(' · ')),
    ),
  );
}
