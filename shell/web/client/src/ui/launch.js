// Renders a launch (a tool call that starts subagents) as a card in its parent's conversation.

/** @import { Agent, Block } from '../../types/model.js' */
/** @import { BlockOptions } from './blocks.js' */
/** @import { DrawContext } from './element.js' */
/** @import { ListEntry } from './entries.js' */
/** @import { Formatter } from './formatter.js' */
/** @typedef {Extract<Block, { kind: 'tool' }>} ToolBlock */
import { findAgent } from '../lookup.js';
import { outputNote } from './cut.js';
import { h } from './dom.js';
import { agentEntry, isActive, launchEntry, shownStatus } from './entries.js';
import { icon, statusIcon } from './icons.js';
import { openButton } from './open-button.js';
import { waitingFor } from './requests.js';
import { terminalText } from './terminal.js';
import { fullInput, outputView } from './tool.js';

/**
 * Renders a launch with one button for each child. A workflow can have many children. A launch without children gets a
 * single button that shows the state of the launch itself.
 * @param {ToolBlock} call
 * @param {{ parent: Agent, selected?: Agent }} agents
 * @param {DrawContext} context
 * @param {BlockOptions} options
 */
export function launchCard(call, { parent, selected }, context, options) {
  const children = (call.childIds ?? []).flatMap((id) => findAgent(context.session, id) ?? []);
  const entries = children.length ? children.map(agentEntry) : [childlessEntry(call, parent, context)];
  const heading = [
    h('span.clip', null, call.launch?.description ?? call.title),
    context.words.count('subagents', entries.length),
  ];
  return h(
    'div.launch',
    { 'data-call': call.toolCallId },
    entries.length > 1 && h('div.heading.muted', null, heading),
    entries.map((entry) =>
      childButton(entry, noteText(entry, call, context.words), entry.source === selected, context),
    ),
    outcomeFold(call, entries, options),
  );
}

/**
 * Renders what a card's single line cannot hold and no child's pane may show: why the launch or a child failed, or the
 * result of a launch without a conversation. It unfolds together with the task that was given. Any other launch has
 * this part only while a link has unfolded it, because a search can find its prompt or its result.
 * @param {ToolBlock} call
 * @param {ListEntry[]} entries
 * @param {BlockOptions} options
 */
function outcomeFold(call, entries, options) {
  const { words, toggled, toggle, details } = options;
  const hasFailed = call.status === 'failed' || call.status === 'cancelled' || call.outcome === 'failed';
  const reasons = entries.flatMap(({ agent }) => (agent?.status === 'failed' && agent.evidence?.message) || []);
  const hasPane = entries.some(({ agent, detail }) => agent && detail?.enabled !== false && !agent.transcriptMissing);
  const output = call.output ?? '';
  const isOffered = reasons.length > 0 || (output !== '' && (hasFailed || !hasPane));
  if (!isOffered && !toggled) return null;
  const reports = entries.flatMap(({ agent }) => agent?.report || []);
  const texts = [...new Set([...reasons, ...reports])].filter((text) => !output.includes(text));
  const label = words.get(hasFailed || reasons.length ? 'web.launch.reason' : 'web.details');
  const onclick = (/** @type {Event} */ event) => {
    // This button is about to go away, and would take the focus with it.
    if (!isOffered) /** @type {HTMLElement} */ (event.currentTarget).parentElement?.querySelector('button')?.focus();
    toggle();
  };
  const props = { type: 'button', 'aria-expanded': String(toggled), onclick };
  return [
    h('button.disclosure', props, icon(toggled ? 'down' : 'right'), label),
    toggled && [
      texts.map((text) => h('pre.output', { tabindex: 0 }, terminalText(text))),
      output && [outputView(output, call, options), outputNote(call, details, words)],
      call.launch?.prompt && [
        h('div.file', null, words.get('web.prompt')),
        h('pre.output', { tabindex: 0 }, call.launch.prompt),
      ],
      fullInput(call, options),
    ],
  ];
}

/**
 * @param {ToolBlock} call
 * @param {Agent} parent
 * @param {DrawContext} context
 * @returns {ListEntry}
 */
function childlessEntry({ toolCallId, launch, title, name, detail, status }, parent, { words }) {
  const listed = parent.launches.find((candidate) => candidate.toolCallId === toolCallId);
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
 * Returns the line below an entry's title. If there is no transcript to summarize, the call's output is used.
 * @param {ListEntry} entry
 * @param {ToolBlock} call
 * @param {Formatter} words
 */
function noteText({ agent }, { output }, words) {
  if (!agent) return output;
  return agentSummary(agent, words) || (agent.transcriptMissing ? output : null);
}

/**
 * Returns a short plain text about an agent. The reason for its status comes first, such as an open request or an
 * error. Otherwise an active agent gives its current activity, and any other agent the start of its final report.
 * @param {Agent} agent
 * @param {Formatter} words
 */
export function agentSummary(agent, words) {
  const reason = agent.status !== 'running' && agent.status !== 'completed' && agent.evidence?.message;
  const report = agent.report
    ?.slice(0, 400)
    .replace(/^#+ (.*[\p{L}\p{N}])\s*\n(?=\S)/gmu, '$1: ')
    .replace(/^(?:#+ |[-*] |\|.*|```.*|---+)|\*\*|`/gm, '')
    .trim();
  return waitingFor(agent, words) || reason || (isActive(agent) ? agent.activity : report);
}

/**
 * @param {ListEntry} entry
 * @param {string | null | undefined} line
 * @param {boolean} selected
 * @param {DrawContext} context
 */
function childButton(entry, line, selected, context) {
  const { words } = context;
  const { agent, source } = entry;
  const { state, label, time } = shownStatus(entry, context);
  const tokenText = agent && agent.totalUsage.apiCalls > 0 && words.tokensAndCost(agent.totalUsage);
  const subagentText = agent && agent.subtree.agents > 0 && words.count('subagents', agent.subtree.agents);
  return openButton(
    entry,
    { 'aria-current': selected && 'true', 'data-state': state },
    statusIcon(state),
    h('span.title.clip', null, entry.title),
    h('span.outcome', null, h('span.status', { 'data-state': state }, label), h('span.figure', null, time)),
    icon('right'),
    h(
      'span.about',
      null,
      h('span.badge', null, agent?.badge ?? words.get('kind.subagent')),
      source.agentType && h('span.type.clip', null, source.agentType),
      h('span.note.clip', { title: line?.slice(0, 400) }, line?.slice(0, 400)),
      h('span.figure', null, [subagentText, tokenText].filter(Boolean).join(' · ')),
    ),
  );
}
