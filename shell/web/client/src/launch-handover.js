// When a launch gets its child, one patch removes the launch from its parent, and a later one adds the child. A view
// that is drawn between the two would drop the launch's row, and the keyboard focus with it.

/** @import { Patch, Session } from '../types/model.js' */
import { AgentTable } from './agent-table.js';

/** A launch can also go away without a child, and then no patch may follow. */
const MAX_WAIT_MS = 1000;

/** Passes on each state of a session, except those in which a launch has gone and its child has not come yet. */
export class LaunchHandover {
  /** @type {Set<string>} The tool calls of the launches that have gone. */
  #awaited = new Set();
  /** @type {Session | undefined} */
  #held;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #publish;

  /** @param {(session: Session) => void} publish */
  constructor(publish) {
    this.#publish = publish;
  }

  /** The latest state, if it has not been passed on. */
  get held() {
    return this.#held;
  }

  /**
   * @param {Session | undefined} before
   * @param {Patch} patch
   * @param {Session} after
   */
  step(before, patch, after) {
    this.#held = after;
    if (patch.type === 'agent' || patch.type === 'agentUpdate') {
      const { id, toolCallId } = patch.agent;
      if (toolCallId) this.#awaited.delete(toolCallId);
      if (before && (patch.type === 'agent' || patch.launches?.some(({ remove }) => remove > 0))) {
        const remaining = new Set(launchesOf(after, id));
        for (const call of launchesOf(before, id)) if (!remaining.has(call)) this.#awaited.add(call);
      }
    } else if (patch.type !== 'agentProgress') {
      // The patches of agents come before all others of the same change, so no child is still on its way.
      this.#awaited.clear();
    }
    if (this.#awaited.size) this.#timer ??= setTimeout(() => this.#release(), MAX_WAIT_MS);
    else this.#release();
  }

  close() {
    clearTimeout(this.#timer);
  }

  #release() {
    const session = this.#held;
    clearTimeout(this.#timer);
    this.#timer = this.#held = undefined;
    this.#awaited.clear();
    if (session) this.#publish(session);
  }
}

/**
 * @param {Session} session
 * @param {string} agentId
 */
function launchesOf(session, agentId) {
  const launches = AgentTable.of(session).get(agentId)?.launches ?? [];
  return launches.map(({ toolCallId }) => toolCallId);
}
