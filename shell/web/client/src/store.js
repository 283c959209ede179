// `SessionStore` holds the current state of one session and notifies listeners when a patch changes it. The custom
// elements render a store. It does no networking: the subclass `Subscription` adds that.

/** @import { Block, Catalog, Patch, Session } from '../types/model.js' */
/** @import { Markup } from './markup/markup.js' */
/** @import { ConnectionState } from './stream.js' */
import { findAgent } from './lookup.js';
import { applyPatch } from './patch.js';
import { PersistentList } from './persistent-list.js';

/**
 * Access to one agent's blocks. Some of them may not be loaded yet.
 * @typedef {object} Conversation
 * @property {() => number | undefined} count The number of blocks, once it is known.
 * @property {(index: number) => Block | undefined} at The block at an index, if it is loaded.
 * @property {(start: number, end: number) => void} want Requests a range. The store emits `change` when it is loaded.
 * @property {(toolCallId: string) => Promise<number | undefined>} findLaunch The index of a launch's block.
 * @property {(test: (block: Block) => boolean) => Promise<number | undefined>} [findLast] The index of the last block
 *   that passes a test, loaded or not. A store that has all blocks at hand leaves it out.
 * @property {(toolCallId: string) => Promise<Block>} [wholeCall] Fetches a tool call with nothing cut, if the store can.
 * @property {(start: number, test: (block: Block) => boolean) => Promise<number | undefined>} [findNext] Like
 *   `findLast`, for the first block that passes among the 1,000 from `start` on.
 * @property {() => void} close
 */

/**
 * Holds a session that patches keep up to date, for the custom elements to render. Emits `change` after each change.
 */
export class SessionStore extends EventTarget {
  /**
   * Absent until the first snapshot.
   * @type {Session | undefined}
   */
  session;
  /** @type {Catalog | undefined} */
  catalog;
  /** @type {ConnectionState} */
  state = 'live';
  /**
   * Why the state is `reconnecting` or `failed`.
   * @type {Error | undefined}
   */
  error;
  /**
   * Set this for a session that was saved and no longer changes, to the time at which that happened. The elements'
   * timers then stand still, and every conversation opens at its start.
   * @type {number | undefined}
   */
  savedAt;
  /**
   * Where the elements get parsed Markdown and the colours of code. Without it, they parse Markdown in the page.
   * @type {Markup | undefined}
   */
  markup;

  /** @param {Catalog} [catalog] The elements' strings. The default is the built-in ones in the page's language. */
  constructor(catalog) {
    super();
    this.catalog = catalog;
  }

  /**
   * Applies the next patch and emits `change`.
   * @param {Patch} patch
   */
  apply(patch) {
    this.session = applyPatch(this.session, patch);
    this.changed();
  }

  /**
   * Says whether the source of the patches is there, and emits `change`. The elements show when it is not.
   * @param {ConnectionState} state
   * @param {Error} [error]
   */
  setState(state, error) {
    this.state = state;
    this.error = error;
    this.changed();
  }

  /**
   * Opens an agent's conversation. Close the result when it is no longer shown.
   * @param {string} agentId
   * @returns {Conversation}
   */
  conversation(agentId) {
    /** @returns {PersistentList<Block>} */
    const blocks = () => {
      const agent = this.session && findAgent(this.session, agentId);
      return (agent && PersistentList.in(agent, 'blocks')) ?? PersistentList.of([]);
    };
    return {
      count: () => blocks().length,
      at: (index) => blocks().at(index),
      findLaunch: async (call) => {
        const index = blocks()
          .toArray()
          .findIndex((block) => block.kind === 'tool' && block.toolCallId === call);
        return index < 0 ? undefined : index;
      },
      want() {},
      close() {},
    };
  }

  /**
   * Fetches the content of an attachment that has a `dataId`. This store has none to give. If you apply patches
   * yourself, override the method, and the elements show large images too.
   * @param {string} dataId
   * @returns {Promise<Blob>}
   */
  attachment(dataId) {
    return Promise.reject(new Error(`this store cannot fetch the attachment ${dataId}`));
  }

  /** @protected */
  changed() {
    this.dispatchEvent(new Event('change'));
  }
}
