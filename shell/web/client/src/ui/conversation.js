// The <offshoot-conversation> element: a scrolling list of one agent's blocks, with a status line below it.

/** @import { Agent, Block, Permission, Question } from '../../types/model.js' */
/** @import { Conversation, SessionStore } from '../store.js' */
/** @import { DrawContext } from './element.js' */
import { findAgent, resolveTarget } from '../lookup.js';
import { Draft } from './answer.js';
import { attachmentList, ImageUrls } from './attachments.js';
import { blockView } from './blocks.js';
import { missingSession } from './connection.js';
import { CONVERSATION_CSS } from './conversation-css.js';
import { h, memo, render } from './dom.js';
import { StoreElement } from './element.js';
import { isActive } from './entries.js';
import { footer, missingTranscript } from './footer.js';
import { icon } from './icons.js';
import { launchCard } from './launch.js';
import { permissionView, questionView } from './requests.js';
import { attachStyledShadow } from './theme.js';
import { VirtualList } from './virtual-list.js';

/**
 * @typedef {object} OpenConversation
 * @property {SessionStore} store
 * @property {string} agentId
 * @property {Conversation} blocks
 * @property {Set<number>} toggled The indexes of the blocks that the user has expanded or collapsed.
 * @property {Map<string, Draft>} drafts What the user has entered for each open request.
 * @property {ImageUrls} images
 * @property {VirtualList} [list]
 */

/**
 * `<offshoot-conversation agent="AGENT" selected="CHILD">` shows one agent's conversation, by default the root's. It
 * keeps the newest block in view until the user scrolls away. Choosing a launch emits `offshoot-open`. The element
 * scrolls its own content, so give it a height.
 *
 * With the attribute `answerable`, open requests have buttons, which emit `offshoot-answer`.
 */
export class ConversationElement extends StoreElement {
  static observedAttributes = ['agent', 'selected', 'answerable'];
  #root = attachStyledShadow(this, CONVERSATION_CSS);
  /** @type {OpenConversation | undefined} */
  #current;
  /** @type {{ call: string, agent: string | null, lookupStarted?: boolean, index?: number } | undefined} */
  #revealRequest;

  /** Whether the app can send the user's answers. Some frameworks write a false attribute as the text "false". */
  get answerable() {
    return (this.getAttribute('answerable') ?? 'false') !== 'false';
  }

  set answerable(answerable) {
    // Frameworks pass an attribute without a value as an empty string.
    if (answerable || Object.is(answerable, '')) this.setAttribute('answerable', '');
    else this.removeAttribute('answerable');
  }

  /**
   * Scrolls to one of the current agent's launches and focuses it, as soon as its block is loaded.
   * @param {string} toolCallId
   */
  revealLaunch(toolCallId) {
    this.#revealRequest = { call: toolCallId, agent: this.getAttribute('agent') };
    this.redraw();
  }

  connectedCallback() {
    super.connectedCallback();
    this.adoptProperty('answerable');
  }

  disconnectedCallback() {
    super.disconnectedCallback();
    this.#switchTo(undefined);
  }

  /**
   * @protected
   * @param {DrawContext | undefined} context
   */
  draw(context) {
    const agentId = this.getAttribute('agent') ?? context?.session.agents[0].id ?? '';
    const { agent, detail } = context ? resolveTarget(context.session, { agentId }) : {};
    const current = this.#switchTo(agent);
    if (!context) return render(this.#root, missingSession(this.store, this.words));
    if (!agent || !current) {
      const reason = detail?.label ?? context.words.get('web.agent.unknown');
      return render(this.#root, h('p.empty', { role: 'status' }, reason));
    }
    this.#drawFrame(current, agent, context);
    const count = current.blocks.count();
    if (count === undefined) return;
    current.list ??= this.#newList(agent);
    const { list } = current;
    const selected = findAgent(context.session, this.getAttribute('selected'));
    this.#scrollToRequestedLaunch(current);
    list.draw(count, (index) => {
      const block = current.blocks.at(index);
      return block && this.#blockRow(block, index, { current, parent: agent, selected }, context);
    });
    current.blocks.want(list.range[0], list.range[1]);
    this.#drawFrame(current, agent, context);
    this.#focusRequestedLaunch();
  }

  /**
   * Opens an agent's conversation and closes the previous one. Does nothing if that conversation is already open.
   * @param {Agent | undefined} agent
   */
  #switchTo(agent) {
    const { store } = this;
    if (this.#current?.store === store && this.#current?.agentId === agent?.id) return this.#current;
    this.#current?.blocks.close();
    render(this.#root, null);
    this.#current = store &&
      agent && {
        store,
        agentId: agent.id,
        blocks: store.conversation(agent.id),
        toggled: new Set(),
        drafts: new Map(),
        images: new ImageUrls(store, this.redraw),
      };
    return this.#current;
  }

  /** @param {Agent} agent */
  #newList(agent) {
    const rows = /** @type {HTMLElement} */ (this.#root.querySelector('.rows'));
    const list = new VirtualList(rows, { estimate: 48, sticksToEnd: true, redraw: this.redraw });
    // A finished child opens at its prompt. The root and active agents open at the newest block.
    list.atEnd = this.store?.savedAt === undefined && (isActive(agent) || !agent.parentId);
    return list;
  }

  /**
   * @param {OpenConversation} current
   * @param {Agent} agent
   * @param {DrawContext} context
   */
  #drawFrame(current, agent, context) {
    const { blocks, list, store } = current;
    const { words } = context;
    const count = blocks.count();
    const label = words.get('web.conversation.of', { title: agent.title });
    const scroller = { tabindex: 0, role: 'group', 'aria-label': label, class: context.offline && 'offline' };
    let empty;
    if (count === undefined) empty = 'web.loading';
    else if (count === 0 && !agent.transcriptMissing) empty = 'web.conversation.empty';
    render(this.#root, [
      agent.transcriptMissing && missingTranscript(agent, count === 0, words),
      empty && h('p.empty', null, words.get(empty)),
      h('div.scroller', scroller, h('div.rows')),
      this.#requestsWithoutBlock(current, agent, context),
      h(
        'div.bottom',
        null,
        list &&
          !list.atEnd &&
          h('button.latest', { type: 'button', onclick: this.#scrollToEnd }, icon('end'), words.get('web.latest')),
        footer(agent, store.state, context),
      ),
    ]);
  }

  /**
   * Renders the open requests that the user could not reach in any conversation, and that would block the agent for
   * good: those of children that cannot be opened yet, and this agent's own if the store has no blocks for it.
   * @param {OpenConversation} current
   * @param {Agent} agent
   * @param {DrawContext} context
   */
  #requestsWithoutBlock(current, agent, context) {
    const waiting = agent.subtree.needsInput.flatMap((id) => findAgent(context.session, id) ?? []);
    const askers = waiting.filter((child) => child !== agent && child.detail?.enabled === false);
    if (current.blocks.count() === 0) askers.push(agent);
    const views = askers.flatMap(({ pendingPermissions = [], pendingQuestions = [] }) =>
      [...pendingPermissions, ...pendingQuestions].map((request) => {
        const draft = this.#draftFor(request, current, context);
        const isPermission = 'options' in request;
        const view = isPermission
          ? permissionView(request, context.words, draft)
          : questionView(request, context.words, draft);
        return h(
          'div.block',
          { key: requestKey(request), 'data-kind': isPermission ? 'permission' : 'question' },
          view,
        );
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
  #draftFor(request, { drafts }, { session, offline }) {
    // A request without an id is known only from files or hooks, so it must be answered where the agent runs.
    if (!request.pending || request.requestId == null || !this.answerable || offline) return undefined;
    const key = requestKey(request);
    const draft = drafts.get(key) ?? new Draft(request, session.id, this.redraw);
    drafts.set(key, draft);
    return draft;
  }

  #scrollToEnd = () => {
    const scroller = /** @type {HTMLElement} */ (this.#root.querySelector('.scroller'));
    scroller.scrollTop = scroller.scrollHeight;
    scroller.focus();
  };

  /**
   * @param {Block} block
   * @param {number} index
   * @param {{ current: OpenConversation, parent: Agent, selected?: Agent }} options
   * @param {DrawContext} context
   */
  #blockRow(block, index, options, context) {
    const { toggled, list, images } = options.current;
    const { words } = context;
    const cwd = options.parent.cwd ?? context.session.cwd;
    const launch = block.kind === 'tool' && block.detail && block;
    const toggle = () => {
      if (toggled.has(index)) toggled.delete(index);
      else toggled.add(index);
      // Stop following the end, so that the expanded block does not scroll out of view.
      if (list) list.atEnd = false;
      this.redraw();
    };
    const launchInputs = launch ? [context.session.agents, context.now, context.offline, options.selected] : [];
    const attachments = ('attachments' in block && block.attachments) || [];
    const imageUrls = attachments.map((attachment) => images.of(attachment));
    const isRequest = block.kind === 'permission' || block.kind === 'question';
    const draft = isRequest ? this.#draftFor(block, options.current, context) : undefined;
    const isAskedBelow = asksQuestionsOf(options.current.blocks.at(index + 1), block);
    const requestInputs = [draft?.values, draft?.isSent, isAskedBelow];
    const inputs = [block, toggled.has(index), words, ...requestInputs, ...launchInputs, ...imageUrls];
    return memo('block', inputs, () => {
      const badgeKey = (block.rewound && 'web.block.rewound') || (block.inherited && 'web.block.inherited');
      return h(
        'div.block',
        { 'data-kind': launch ? 'launch' : block.kind, class: badgeKey && 'aside' },
        badgeKey && h('span.badge', null, words.get(badgeKey)),
        launch
          ? launchCard(launch, options, context)
          : blockView(block, { words, cwd, toggled: toggled.has(index), toggle, draft, isAskedBelow }),
        !launch && attachmentList(attachments, imageUrls, words),
      );
    });
  }

  /** @param {OpenConversation} current */
  #scrollToRequestedLaunch(current) {
    if (this.#revealRequest?.agent !== this.getAttribute('agent')) this.#revealRequest = undefined;
    const request = this.#revealRequest;
    if (request?.index !== undefined) current.list?.reveal(request.index);
    if (!request || request.lookupStarted) return;
    request.lookupStarted = true;
    current.blocks.findLaunch(request.call).then((index) => {
      request.index = index;
      this.redraw();
    });
  }

  #focusRequestedLaunch() {
    const card = this.#root.querySelector(`[data-index="${this.#revealRequest?.index}"] .block > :last-child`);
    if (!card) return;
    this.#revealRequest = undefined;
    card.querySelector('button')?.focus({ preventScroll: true });
    card.animate(
      { boxShadow: ['0 0 0 4px var(--ring)', '0 0 0 4px transparent'] },
      { duration: 1800, easing: 'ease-in' },
    );
  }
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
