// The <offshoot-conversation> element: a scrolling list of one agent's blocks, with a status line below it.

/** @import { Agent, Session } from '../../types/model.js' */
/** @import { CallState } from './call-details.js' */
/** @import { OpenConversation } from './conversation-rows.js' */
/** @import { DrawContext } from './element.js' */
/** @import { Place } from './virtual-list.js' */
import { findAgent, resolveTarget } from '../lookup.js';
import { ImageUrls } from './attachments.js';
import { CallDetails } from './call-details.js';
import { missingSession } from './connection.js';
import { CONVERSATION_CSS } from './conversation-css.js';
import { blockRow, requestsWithoutBlock } from './conversation-rows.js';
import { h, render } from './dom.js';
import { StoreElement } from './element.js';
import { isActive } from './entries.js';
import { findEdit } from './find-edit.js';
import { footer, missingTranscript } from './footer.js';
import { icon } from './icons.js';
import { moveInText } from './list-keys.js';
import { Reveal } from './reveal.js';
import { attachStyledShadow } from './theme.js';
import { ViewMemory } from './view-memory.js';
import { VirtualList } from './virtual-list.js';

/** @type {ViewMemory<{ place: Place, followsEnd: boolean, toggled: Set<number>, calls: [string, CallState][] }>} */
const memory = new ViewMemory();

/**
 * `<offshoot-conversation agent="AGENT" selected="CHILD">` shows one agent's conversation, by default the root's. It
 * keeps the newest block in view until the user scrolls away. Choosing a launch emits `offshoot-open`. The element
 * scrolls its own content, so give it a height. A conversation that is opened again goes on where the user left it.
 *
 * With the attribute `answerable`, open requests have buttons, which emit `offshoot-answer`.
 */
export class ConversationElement extends StoreElement {
  static observedAttributes = ['agent', 'selected', 'answerable'];
  #root = attachStyledShadow(this, CONVERSATION_CSS);
  /** @type {OpenConversation | undefined} */
  #current;
  /** @type {{ reveal: Reveal, agent: string | null } | undefined} Waits for that agent's conversation to open. */
  #request;
  /** @type {Reveal | undefined} */
  #reveal;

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
    this.#ask(new Reveal(({ blocks }) => blocks.findLaunch(toolCallId), { unfolds: false }));
  }

  /**
   * Scrolls to one of the current agent's blocks, and unfolds, highlights and focuses it, as soon as it is loaded.
   * @param {number} index
   * @param {string} [text] Is marked in the block and scrolled into view. Letter case is ignored.
   * @param {number} [at] The block's time. Give it if the index is that in the stored files, as a search hit's is. In
   *   a live session, blocks that only hooks or a proxy have reported can move the block further down.
   */
  revealBlock(index, text, at) {
    const find = async (/** @type {OpenConversation} */ { blocks }) =>
      (await blocks.findNext?.(index, (block) => block.at === at)) ?? index;
    this.#ask(new Reveal(at === undefined ? () => index : find, { text, unfolds: true }));
  }

  /**
   * Reveals the current agent's last change of a file, if one of its tool calls names the file.
   * @param {string} path As in the session's `files`.
   */
  revealEdit(path) {
    const find = (/** @type {OpenConversation} */ { store: { session }, blocks, agentId }) =>
      findEdit(blocks, path, { session: session?.cwd, agent: session && findAgent(session, agentId)?.cwd });
    this.#ask(new Reveal(find, { unfolds: true }));
  }

  /** @param {Reveal} reveal */
  #ask(reveal) {
    this.#request = { reveal, agent: this.getAttribute('agent') };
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
    current.list ??= this.#newList(context.session, agent);
    const { list } = current;
    const selected = findAgent(context.session, this.getAttribute('selected'));
    if (this.#request?.agent === this.getAttribute('agent')) {
      this.#reveal?.close();
      this.#reveal = this.#request.reveal;
    }
    this.#request = undefined;
    this.#reveal?.beforeDraw(current, list);
    list.draw(count, (index) => {
      const block = current.blocks.at(index);
      return block && blockRow(block, index, { current, parent: agent, selected }, context);
    });
    this.#reveal?.afterDraw(current, list);
    current.blocks.want(list.range[0], list.range[1]);
    this.#drawFrame(current, agent, context);
    const { place, followsEnd } = list;
    memory.set(context.session, agent.id, { place, followsEnd, toggled: current.toggled, calls: current.calls.save() });
  }

  /**
   * Opens an agent's conversation and closes the previous one. Does nothing if that conversation is already open.
   * @param {Agent | undefined} agent
   */
  #switchTo(agent) {
    const { store } = this;
    if (this.#current?.store === store && this.#current?.agentId === agent?.id) return this.#current;
    this.#current?.blocks.close();
    this.#reveal?.close();
    this.#reveal = undefined;
    render(this.#root, null);
    const blocks = agent && store?.conversation(agent.id);
    const left = agent && store?.session && memory.get(store.session, agent.id);
    this.#current = store &&
      agent &&
      blocks && {
        store,
        agentId: agent.id,
        blocks,
        toggled: new Set(left?.toggled),
        drafts: new Map(),
        images: new ImageUrls(store, this.redraw),
        calls: new CallDetails(blocks, this.redraw, this.#stopFollowing, left?.calls),
        redraw: this.redraw,
        isAnswerable: () => this.answerable,
      };
    return this.#current;
  }

  /**
   * @param {Session} session
   * @param {Agent} agent
   */
  #newList(session, agent) {
    const rows = /** @type {HTMLElement} */ (this.#root.querySelector('.rows'));
    const list = new VirtualList(rows, { estimate: 48, sticksToEnd: true, redraw: this.redraw });
    list.scroller.addEventListener('keydown', (event) => moveInText(event, list));
    const left = memory.get(session, agent.id);
    // A finished child opens at its prompt. The root and active agents open at the newest block.
    list.atEnd = left?.followsEnd ?? (this.store?.savedAt === undefined && (isActive(agent) || !agent.parentId));
    if (left) list.place = { ...left.place };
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
      agent.transcriptMissing && missingTranscript(agent, count === 0, context),
      empty && h('p.empty', null, words.get(empty)),
      h('div.scroller', scroller, h('div.rows')),
      requestsWithoutBlock(current, agent, context),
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

  #stopFollowing = () => {
    if (this.#current?.list) this.#current.list.atEnd = false;
  };

  #scrollToEnd = () => {
    const list = this.#current?.list;
    if (!list) return;
    list.atEnd = true;
    list.scroller.focus();
    this.redraw();
  };
}
