// Opens a conversation at the block that its link names: a launch by `call`, a file's change by `edit`, or any block by
// `block`, with a text `q` to mark and the block's time `at`.

/** @import { Route } from './route.js' */
import { noteInHistory } from './history-state.js';

/**
 * Whether a route names a block that has not been shown yet. Coming back to a link, or changing the language, keeps
 * the place to which the user has read on since.
 * @param {Route} route
 */
export function namesBlock({ call, options }) {
  const isShown = history.state?.shownBy === performance.timeOrigin;
  return Boolean(call || options?.block || options?.edit) && !isShown;
}

/**
 * Shows the route's block, and returns whether its conversation is on the page yet.
 * @param {Route} route
 */
export function revealNamedBlock({ child, call, options = {} }) {
  const conversation = document.querySelector(child ? '.child' : '.primary')?.querySelector('offshoot-conversation');
  if (!conversation) return false;
  if (call) conversation.revealLaunch(call);
  else if (options.edit) conversation.revealEdit(options.edit);
  else conversation.revealBlock(Number(options.block), options.q, options.at ? Number(options.at) : undefined);
  // The history outlives a reload, but the reading place does not. So the note names this load of the page.
  noteInHistory({ shownBy: performance.timeOrigin });
  return true;
}

/**
 * Returns a route that names no block, as the base of a link to another conversation or view.
 * @param {Route} route
 * @returns {Route}
 */
export function withoutBlock(route) {
  return {
    ...route,
    call: undefined,
    options: { ...route.options, block: undefined, q: undefined, at: undefined, edit: undefined },
  };
}
