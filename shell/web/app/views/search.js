// `<shell-search>`: the page that finds a text in all sessions. Its parts are in `../search`.

/** @import { AppState } from './common.js' */
import { h, moveFocus, render } from '/client/ui/dom.js';
import { statusIcon } from '/client/ui/icons.js';
import { href, navigateTo, parseRoute } from '../route.js';
import { searchForm, searchOptions, searchQuery } from '../search/form.js';
import { hitGroups } from '../search/hits.js';
import { Search } from '../search/store.js';
import { emptyState, titleBar } from './common.js';
import { failureNotice, readProblems } from './request-notices.js';

/** A search reads the whole home, so it starts only when the typing pauses. */
const TYPING_PAUSE_MS = 300;

/** @param {KeyboardEvent} event */
export function opensSearch({ key, ctrlKey, metaKey, altKey, shiftKey }) {
  return (ctrlKey || metaKey) && !altKey && !shiftKey && /^k$/i.test(key);
}

/**
 * Goes to the search page, or to its field if the page is open.
 * @param {KeyboardEvent} event
 */
export function openSearch(event) {
  event.preventDefault();
  const field = /** @type {HTMLInputElement | null} */ (document.getElementById('search-text'));
  if (!field) return navigateTo({ page: 'search' });
  field.focus();
  field.select();
}

export class SearchElement extends HTMLElement {
  /** @type {AppState | undefined} */
  #state;
  /** @type {Search | undefined} */
  #search;
  /** @type {ReturnType<typeof setTimeout> | undefined} Set while the form has changes that are not in the link. */
  #typing;
  /** @type {number | undefined} The number of sessions at the time when the user asked for more results. */
  #sessionsBeforeMore;

  /** @param {AppState} state */
  set state(state) {
    const navigated = state.route !== this.#state?.route;
    this.#state = state;
    if (navigated) this.#follow();
    else this.#draw();
  }

  connectedCallback() {
    this.#follow();
    const opened = [...this.querySelectorAll('a')].find((link) => link.hash === this.#search?.opened);
    (opened ?? this.querySelector('input'))?.focus({ preventScroll: true });
  }

  disconnectedCallback() {
    clearTimeout(this.#typing);
    this.#search?.request.abort();
  }

  /** Shows the search that the link names. */
  #follow() {
    if (!this.#state || !this.isConnected) return;
    const query = searchQuery(this.#state);
    this.#show(query && Search.ofHistoryEntry(this.#state.client, query));
    if (this.#typing) return;
    const options = searchOptions(this.#state);
    for (const field of /** @type {NodeListOf<HTMLInputElement>} */ (this.querySelectorAll('form [name]'))) {
      const value = options[field.name] ?? '';
      if (field.value !== value) field.value = value;
    }
  }

  /** @param {Search | undefined} search */
  #show(search) {
    if (search !== this.#search) this.#search?.request.abort();
    this.#search = search;
    this.#sessionsBeforeMore = undefined;
    if (search) search.onChange = () => this.#draw();
    if (search && !search.request.value) search.loadPage();
    else this.#draw();
    this.querySelector('.search-results')?.scrollTo({ top: search?.scrollTop ?? 0 });
  }

  /** @param {Event} event */
  #onInput = (event) => {
    clearTimeout(this.#typing);
    this.#typing = setTimeout(() => this.#writeLink(), event.target instanceof HTMLSelectElement ? 0 : TYPING_PAUSE_MS);
  };

  /**
   * Enter searches at once. With an unchanged form it searches again, and so finds what has been written since.
   * @param {Event} event
   */
  #onSubmit = (event) => {
    event.preventDefault();
    const search = this.#search;
    if (!this.#writeLink() && search && !search.request.loading) this.#show(Search.start(search.client, search.query));
  };

  /** Puts the form's values in the link, and returns whether that changed it. */
  #writeLink() {
    clearTimeout(this.#typing);
    this.#typing = undefined;
    const current = parseRoute(location.hash);
    const form = new FormData(/** @type {HTMLFormElement} */ (this.querySelector('form')));
    const options = { ...current.options, .../** @type {Record<string, string>} */ (Object.fromEntries(form)) };
    const link = href({ page: 'search', options });
    if (current.page !== 'search' || link === href(current)) return false;
    location.replace(link);
    return true;
  }

  /** @param {KeyboardEvent} event */
  #onKeyDown = (event) => {
    const isTyping = event.target instanceof HTMLInputElement && (event.key !== 'ArrowDown' || event.isComposing);
    if (!isTyping) moveFocus(event, this.querySelectorAll('#search-text, .hit, .search-results button'));
  };

  #draw() {
    if (!this.#state || !this.isConnected) return;
    const state = this.#state;
    const { words } = state;
    const search = this.#search;
    const form = searchForm(state, { oninput: this.#onInput, onsubmit: this.#onSubmit });
    const results = {
      onkeydown: this.#onKeyDown,
      onscroll: (/** @type {Event} */ { target }) => {
        if (search) search.scrollTop = /** @type {Element} */ (target).scrollTop;
      },
      onclick: (/** @type {Event} */ { target }) => {
        if (search) search.opened = /** @type {Element} */ (target).closest('a')?.hash;
      },
    };
    render(this, [
      h('header.ruled', { onkeydown: this.#onKeyDown }, titleBar(words, words.get('web.nav.search')), form),
      h(
        'div.search-results',
        results,
        h('p.search-status', { role: 'status' }, search && status(search, state)),
        search ? this.#results(search, state) : emptyState(words, 'web.search.start'),
      ),
    ]);
    if (search && !search.request.loading) this.#focusAfterMore(search);
  }

  /**
   * @param {Search} search
   * @param {AppState} state
   */
  #results(search, state) {
    const { words } = state;
    const { value, error, loading } = search.request;
    const isFiltered = Object.keys(search.query).length > 1;
    const loadMore = () => {
      this.#sessionsBeforeMore = search.sessions.size;
      search.loadPage();
    };
    const more = h(
      'button.button.search-more',
      { type: 'button', onclick: loadMore },
      loading && statusIcon('running'),
      words.get('web.search.more'),
    );
    return [
      hitGroups(search, state, (target, firstNew) => {
        search.unfolded.add(target);
        this.#draw();
        this.#hitsOf(target)[firstNew]?.focus();
      }),
      value && !search.count && emptyState(words, isFiltered ? 'web.search.none.filtered' : 'web.search.none'),
      error ? failureNotice('web.search.failed', error, () => search.loadPage(), words) : search.more && more,
      readProblems(search.diagnostics, words),
    ];
  }

  /**
   * Moves the focus from the button for more results to the first session that they added.
   * @param {Search} search
   */
  #focusAfterMore(search) {
    const before = this.#sessionsBeforeMore;
    if (before === undefined) return;
    this.#sessionsBeforeMore = undefined;
    const targets = [...search.sessions.keys()];
    if (document.activeElement?.matches('body, .search-more'))
      this.#hitsOf(targets[before] ?? targets.at(-1))[0]?.focus();
  }

  /**
   * @param {string} target
   * @returns {NodeListOf<HTMLElement>}
   */
  #hitsOf(target) {
    return this.querySelectorAll(`[data-session="${CSS.escape(target)}"] .hit`);
  }
}

/**
 * @param {Search} search
 * @param {AppState} state
 */
function status({ count, sessions, more, request }, { words }) {
  if (!count) return request.loading && [statusIcon('running'), words.get('web.search.searching')];
  const counts = {
    hits: words.count('web.search.hits', count),
    sessions: words.count('web.usage.sessions', sessions.size),
  };
  return words.get(more ? 'web.search.found.more' : 'web.search.found', counts);
}
