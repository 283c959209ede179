/** @import { Agent, Block } from '../../types/model.js' */
/** @import { Conversation, SessionStore } from '../store.js' */
/** @import { Scene } from './element.js' */
import { findAgent, resolveTarget } from '../lookup.js';
import { blockView } from './blocks.js';
import { CONVERSATION_CSS } from './conversation-css.js';
import { h, memo, render } from './dom.js';
import { StoreElement } from './element.js';
import { isActive } from './entries.js';
import { footer, missingTranscript } from './footer.js';
import { icon } from './icons.js';
import { launchCard } from './launch.js';
import { styledRoot } from './theme.js';
import { Windowed } from './windowed.js';

/**
 * @typedef {object} Shown
 * @property {SessionStore} store
 * @property {string} agentId
 * @property {Conversation} blocks
 * @property {Set<number>} flipped
 * @property {Windowed} [list]
 */

/**
 * `<offshoot-conversation agent="AGENT" selected="CHILD">`: one agent's conversation, the root's by default. It follows
 * the end until the reader scrolls away. Choosing a launch sends `offshoot-open`. Give it a height.
 */
export class ConversationElement extends StoreElement {
  static observedAttributes = ['agent', 'selected'];
  #root = styledRoot(this, CONVERSATION_CSS);
  /** @type {Shown | undefined} */
  #shown;
  /** @type {{ call: string, agent: string | null, asked?: boolean, index?: number } | undefined} */
  #sought;

  /**
   * Scrolls to one of the current agent's launches and gives it the focus, as soon as its block is at hand.
   * @param {string} toolCallId
   */
  revealLaunch(toolCallId) {
    this.#sought = { call: toolCallId, agent: this.getAttribute('agent') };
    this.redraw();
  }

  disconnectedCallback() {
    super.disconnectedCallback();
    this.#show(undefined);
  }

  /**
   * @protected
   * @param {Scene | undefined} scene
   */
  draw(scene) {
    const agentId = this.getAttribute('agent') ?? scene?.session.agents[0].id ?? '';
    const { agent, detail } = scene ? resolveTarget(scene.session, { agentId }) : {};
    const shown = this.#show(agent);
    if (!scene || !agent || !shown) {
      const reason = scene ? (detail?.label ?? scene.words.get('web.agent.unknown')) : this.store?.error?.message;
      return render(this.#root, h('p.empty', { role: 'status' }, reason));
    }
    this.#drawFrame(shown, agent, scene);
    const count = shown.blocks.count();
    if (count === undefined) return;
    const list = (shown.list ??= this.#newList(agent));
    const selected = findAgent(scene.session, this.getAttribute('selected'));
    this.#seek(shown);
    list.draw(count, (index) => {
      const block = shown.blocks.at(index);
      return block && this.#block(block, index, { shown, parent: agent, selected }, scene);
    });
    shown.blocks.want(list.range[0], list.range[1]);
    this.#drawFrame(shown, agent, scene);
    this.#focusSought();
  }

  /** @param {Agent | undefined} agent */
  #show(agent) {
    const { store } = this;
    if (this.#shown?.store === store && this.#shown?.agentId === agent?.id) return this.#shown;
    this.#shown?.blocks.close();
    render(this.#root, null);
    this.#shown = store &&
      agent && { store, agentId: agent.id, blocks: store.conversation(agent.id), flipped: new Set() };
    return this.#shown;
  }

  /** @param {Agent} agent */
  #newList(agent) {
    const rows = /** @type {HTMLElement} */ (this.#root.querySelector('.rows'));
    const list = new Windowed(rows, { estimate: 48, follows: true, redraw: this.redraw });
    // A finished child is read from its prompt on.
    list.atEnd = isActive(agent) || !agent.parentId;
    return list;
  }

  /**
   * @param {Shown} shown
   * @param {Agent} agent
   * @param {Scene} scene
   */
  #drawFrame({ blocks, list, store }, agent, scene) {
    const { words } = scene;
    const count = blocks.count();
    const label = words.get('web.conversation.of', { title: agent.title });
    const empty =
      count === undefined ? 'web.loading' : count === 0 && !agent.transcriptMissing && 'web.conversation.empty';
    render(this.#root, [
      agent.transcriptMissing && missingTranscript(agent, count === 0, words),
      empty && h('p.empty', null, words.get(empty)),
      h('div.scroller', { tabindex: 0, role: 'group', 'aria-label': label }, h('div.rows')),
      h(
        'div.bottom',
        null,
        list &&
          !list.atEnd &&
          h('button.latest', { type: 'button', onclick: this.#toEnd }, icon('end'), words.get('web.latest')),
        footer(agent, store.state, scene),
      ),
    ]);
  }

  #toEnd = () => {
    const scroller = /** @type {HTMLElement} */ (this.#root.querySelector('.scroller'));
    scroller.scrollTop = scroller.scrollHeight;
    scroller.focus();
  };

  /**
   * @param {Block} block
   * @param {number} index
   * @param {{ shown: Shown, parent: Agent, selected?: Agent }} context
   * @param {Scene} scene
   */
  #block(block, index, context, scene) {
    const { flipped, list } = context.shown;
    const { words } = scene;
    const cwd = context.parent.cwd ?? scene.session.cwd;
    const launch = block.kind === 'tool' && block.detail && block;
    const flip = () => {
      if (!flipped.delete(index)) flipped.add(index);
      // What was just unfolded must not scroll out of view.
      if (list) list.atEnd = false;
      this.redraw();
    };
    const live = launch ? [scene.session.agents, scene.now, context.selected] : [];
    return memo('block', [block, flipped.has(index), words, ...live], () => {
      const aside = (block.rewound && 'web.block.rewound') || (block.inherited && 'web.block.inherited');
      return h(
        'div.block',
        { 'data-kind': launch ? 'launch' : block.kind, class: aside && 'aside' },
        aside && h('span.badge', null, words.get(aside)),
        launch
          ? launchCard(launch, context, scene)
          : blockView(block, { words, cwd, flipped: flipped.has(index), flip }),
      );
    });
  }

  /** @param {Shown} shown */
  #seek(shown) {
    if (this.#sought?.agent !== this.getAttribute('agent')) this.#sought = undefined;
    const sought = this.#sought;
    if (sought?.index !== undefined) shown.list?.reveal(sought.index);
    if (!sought || sought.asked) return;
    sought.asked = true;
    shown.blocks.findLaunch(sought.call).then((index) => {
      sought.index = index;
      this.redraw();
    });
  }

  #focusSought() {
    const card = this.#root.querySelector(`[data-index="${this.#sought?.index}"] .block > :last-child`);
    if (!card) return;
    this.#sought = undefined;
    card.querySelector('button')?.focus({ preventScroll: true });
    card.animate(
      { boxShadow: ['0 0 0 4px var(--ring)', '0 0 0 4px transparent'] },
      { duration: 1800, easing: 'ease-in' },
    );
  }
}
