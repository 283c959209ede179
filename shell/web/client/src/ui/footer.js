// Renders the status line below a conversation, and the notice for a missing transcript.

/** @import { Agent } from '../../types/model.js' */
/** @import { ConnectionState } from '../stream.js' */
/** @import { DrawContext } from './element.js' */
import { clippedText } from './clipped-text.js';
import { h } from './dom.js';
import { agentEntry, isActive, shownStatus } from './entries.js';
import { statusIcon } from './icons.js';
import { agentSummary } from './launch.js';
import { markdown } from './markdown.js';

/** The footer mentions that an agent is idle only after this long without activity. */
const MIN_IDLE_MS = 20_000;

/**
 * Renders the status line. It depends on the agent's status and not on recent output, so a running child keeps its
 * indicator during a long silence. If the connection is lost, the line shows that instead of the status. The
 * line ends with the agent's tokens and cost, its context window's use and its mode, as far as they are known.
 * @param {Agent} agent
 * @param {ConnectionState} connection
 * @param {DrawContext} context
 */
export function footer(agent, connection, context) {
  const { words, now, offline } = context;
  const { working } = agent.subtree;
  const idleMs = now - (agent.lastActivityAt ?? now);
  const notes = [
    agent.status !== 'completed' && agentSummary(agent, words),
    working > 0 && words.count('web.working', working),
    isActive(agent) && !working && idleMs >= MIN_IDLE_MS && words.get('web.quiet', { time: words.duration(idleMs) }),
  ];
  const figures = [
    agent.usage.apiCalls > 0 && words.tokensAndCost(agent.usage),
    ...words.agentState(agent),
    agent.parentId && shownStatus(agentEntry(agent), context).time,
  ];
  const state = offline ? 'lost' : agent.status;
  return h(
    'div.footer',
    null,
    statusIcon(!offline && working > 0 && !isActive(agent) ? 'running' : state),
    h(
      'span.status',
      { role: 'status', 'data-state': state },
      offline ? words.get(`web.connection.${connection}`) : agent.statusLabel,
    ),
    clippedText(offline ? '' : notes.filter(Boolean).join(' · '), 'muted'),
    clippedText(figures.filter(Boolean).join(' · '), 'figure'),
  );
}

/**
 * @param {Agent} agent
 * @param {boolean} withReport
 * @param {DrawContext} context
 */
export function missingTranscript({ report }, withReport, { words, markup }) {
  return h(
    'div.missing',
    { tabindex: 0 },
    h('p.callout', null, statusIcon('lost'), words.get('web.transcript.missing')),
    withReport && report && markdown(report, markup),
  );
}
