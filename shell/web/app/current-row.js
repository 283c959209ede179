// Keeps the open session in sight in the sidebar.

/** Scrolls to a session's row once after it was opened, for example from a search. The user may then scroll away. */
export class CurrentRow {
  /** @type {string | undefined} */
  #shownId;

  /** @param {string | undefined} sessionId */
  drawn(sessionId) {
    const list = sessionId !== this.#shownId && document.querySelector('.projects:has(.session)');
    if (!list) return;
    this.#shownId = sessionId;
    const row = list.querySelector('.session[aria-current]')?.getBoundingClientRect();
    const view = list.getBoundingClientRect();
    // `scrollIntoView` would also move the place from which the Tab key starts.
    if (row && (row.bottom <= view.top || row.top >= view.bottom))
      list.scrollTop += row.top - view.top - view.height / 3;
  }
}
