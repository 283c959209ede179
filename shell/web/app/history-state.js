// Several modules keep a note in the current entry of the browser's history, and none may erase another's.

/** @param {Record<string, unknown>} notes */
export function noteInHistory(notes) {
  history.replaceState({ ...history.state, ...notes }, '');
}
