// Renders the rows of <offshoot-conversation>: one for each block, and the open requests that have no block.

/** @import { Agent, Block, Permission, Question } from '../../types/model.js' */
/** @import { Conversation, SessionStore } from '../store.js' */
/** @import { ImageUrls } from './attachments.js' */
/** @import { CallDetails } from './call-details.js' */
/** @import { DrawContext } from './element.js' */
/** @import { VirtualList } from './virtual-list.js' */
import { findAgent } from '../lookup.js';
import { Draft } from './answer.js';
import { attachmentList } from './attachments.js';
import { blockView } from './blocks.js';
import { withWholeParts } from './call-details.js';
import { h, memo } from './dom.js';
import { launchCard } from './launch.js';
import { isLinked, planView } from './plan.js';
import { isAboutCall, permissionView, questionView } from './requests.js';

/**
 * What the element keeps for the conversation that it shows.
 * @typedef {object} OpenConversation
 * @property {SessionStore} store
 * @property {string} agentId
 * @property {Conversation} blocks
 * @property {Set<number>} toggled The indexes of the blocks that the user has expanded or collapsed.
 * @property {Map<string, Draft>} drafts What the user has entered for each open request.
 * @property {ImageUrls} images
 * @property {CallDetails} calls
 * @property {VirtualList} [list]
 * @property {() => void} redraw
 * @property {() => boolean} isAnswerable Whether the app can send the user's answers.
 */

/**
 * @param {Block} block
 * @param {number} index
 * @param {{ current: OpenConversation, parent: Agent, selected?: Agent }} options
 * @param {DrawContext} context
 */
export function blockRow(block, index, options, context) {
  const { toggled, list, images, calls, redraw } = options.current;
  const { words, markup } = context;
  const cwd = options.parent.cwd ?? context.session.cwd;
  const call = block.kind === 'tool' ? block : undefined;
  const callState = call && calls.stateOf(call);
  const shown = call && callState ? withWholeParts(call, callState) : block;
  const launch = shown.kind === 'tool' && shown.detail && shown;
  const toggle = () => {
    if (toggled.has(index)) toggled.delete(index);
    else toggled.add(index);
    // Stop following the end, so that the expanded block does not scroll out of view.
    if (list) list.atEnd = false;
    redraw();
  };
  const showsAgents = launch || (block.kind === 'plan' && block.entries.some(isLinked));
  const agentInputs = showsAgents ? [context.session.agents, context.now, context.offline, options.selected] : [];
  const attachments = ('attachments' in shown && shown.attachments) || [];
  const imageUrls = attachments.map((attachment) => images.of(attachment));
  const isRequest = block.kind === 'permission' || block.kind === 'question';
  const draft = isRequest ? draftFor(block, options.current, context) : undefined;
  const isAskedBelow = asksQuestionsOf(options.current.blocks.at(index + 1), block);
  const { pendingPermissions = [], pendingQuestions = [] } = options.parent;
  const isWaiting = call && [...pendingPermissions, ...pendingQuestions].some((request) => isAboutCall(request, call));
  const requestInputs = [draft?.values, draft?.isSent, isAskedBelow, isWaiting];
  const inputs = [block, callState, toggled.has(index), words, ...requestInputs, ...agentInputs, ...imageUrls];
  return memo('block', inputs, () => {
    const badgeKey = (block.rewound && 'web.block.rewound') || (block.inherited && 'web.block.inherited');
    const details = calls.of(call);
    const blockOptions = {
      markup,
      words,
      cwd,
      toggled: toggled.has(index),
      toggle,
      details,
      draft,
      isAskedBelow,
      isWaiting,
    };
    let view;
    if (launch) view = launchCard(launch, options, context, blockOptions);
    else if (shown.kind === 'plan') view = planView(shown, options, context);
    else view = blockView(shown, blockOptions);
    return h(
      'div.block',
      { 'data-kind': launch ? 'launch' : block.kind, class: badgeKey && 'aside' },
      badgeKey && h('span.badge', null, words.get(badgeKey)),
      view,
      !launch && attachmentList(attachments, images, blockOptions),
    );
  });
}

/**
 * Renders the open requests that the user could not reach in any conversation, and that would block the agent for
 * good: those of children that cannot be opened yet, and this agent's own if the store has no blocks for it.
 * @param {OpenConversation} current
 * @param {Agent} agent
 * @param {DrawContext} context
 */
export function requestsWithoutBlock(current, agent, context) {
  const waiting = agent.subtree.needsInput.flatMap((id) => findAgent(context.session, id) ?? []);
  const askers = waiting.filter((child) => child !== agent && child.detail?.enabled === false);
  if (current.blocks.count() === 0) askers.push(agent);
  const views = askers.flatMap(({ pendingPermissions = [], pendingQuestions = [] }) =>
    [...pendingPermissions, ...pendingQuestions].map((request) => {
      const draft = draftFor(request, current, context);
      const isPermission = 'options' in request;
      const view = isPermission
        ? permissionView(request, context.words, draft)
        : questionView(request, context.words, draft);
      return h('div.block', { key: requestKey(request), 'data-kind': isPermission ? 'permission' : 'question' }, view);
    }),
  );
  return views.length > 0 && h('div.requests', null, views);
}

/**
 * Returns the draft of the answer to a request, or nothing if the user cannot answer it now.
 * @param {Permission | Question} request
 * @param {OpenConversation} current
 * @param {DrawContext} context
 */
function draftFor(request, { drafts, redraw, isAnswerable }, { session, offline }) {
  // A request without an id is known only from files or hooks, so it must be answered where the agent runs.
  if (!request.pending || request.requestId == null || !isAnswerable() || offline) return undefined;
  const key = requestKey(request);
  const draft = drafts.get(key) ?? new Draft(request, session.id, redraw);
  drafts.set(key, draft);
  return draft;
}

/**
 * Identifies a request. Its id alone is not enough, because an agent that is restarted uses the same ids again.
 * @param {Permission | Question} request
 */
function requestKey(request) {
  const content = 'options' in request ? request.title : request.message;
  return JSON.stringify([request.requestId, request.agentId, request.toolCallId, content]);
}

/**
 * Whether `request` has the questions of the tool call `call`. Shown twice, they would look like two forms.
 * @param {Block | undefined} request
 * @param {Block} call
 */
function asksQuestionsOf(request, call) {
  if (call.kind !== 'tool' || (request?.kind !== 'question' && request?.kind !== 'permission')) return false;
  return request.toolCallId === call.toolCallId && Boolean(request.fields?.length);
}
