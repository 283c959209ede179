/** @import { Block, Catalog, Patch, Session } from '../types/model.js' */
/** @import { ConnectionState } from './stream.js' */
import { findAgent } from './lookup.js';
import { applyPatch } from './patch.js';

/**
 * One agent's blocks, of which only some may be at hand.
 * @typedef {object} Conversation
 * @property {() => number | undefined} count How many there are, once that is known.
 * @property {(index: number) => Block | undefined} at
 * @property {(start: number, end: number) => void} want Asks for a range. The store sends `change` when it has come.
 * @property {(toolCallId: string) => Promise<number | undefined>} findLaunch The index of a launch's block.
 * @property {() => void} close
 */

/** A session that patches keep current, and what the custom elements draw. It sends `change` after each change. */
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

  /** @param {Catalog} [catalog] The strings that the elements need. */
  constructor(catalog) {
    super();
    this.catalog = catalog;
  }

  /**
   * Takes the next patch.
   * @param {Patch} patch
   */
  apply(patch) {
    this.session = applyPatch(this.session, patch);
    this.changed();
  }

  /**
   * An agent's blocks. Close it when it is no longer shown.
   * @param {string} agentId
   * @returns {Conversation}
   */
  conversation(agentId) {
    const blocks = () => (this.session && findAgent(this.session, agentId)?.blocks) ?? [];
    return {
      count: () => blocks().length,
      at: (index) => blocks()[index],
      findLaunch: async (call) => {
        const index = blocks().findIndex((block) => block.kind === 'tool' && block.toolCallId === call);
        return index < 0 ? undefined : index;
      },
      want() {},
      close() {},
    };
  }

  /** @protected */
  changed() {
    this.dispatchEvent(new Event('change'));
  }
}
