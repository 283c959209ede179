// `<shell-usage>`: the page with the tokens and the cost of all sessions, and the pane with one row's sessions.
// Its parts are in `../usage`.

/** @import { Client } from '/client/client.js' */
/** @import { Formatter } from '/client/ui/formatter.js' */
/** @import { UsageReport } from '/types/model.js' */
/** @import { ProjectNames } from '../projects.js' */
/** @import { Route } from '../route.js' */
/** @import { Measure } from '../usage/choices.js' */
/** @import { AppState } from './common.js' */
import { h, memo, render } from '/client/ui/dom.js';
import { totalTokens } from '/client/ui/formatter.js';
import { icon, statusIcon } from '/client/ui/icons.js';
import { navigateTo } from '../route.js';
import { chosenMeasure, chosenRange, chosenRow, withChoices } from '../usage/choices.js';
import { usageControls, usageOverview } from '../usage/overview.js';
import { sessionsPane } from '../usage/rows.js';
import { UsageStore } from '../usage/store.js';
import { emptyState, loading, titleBar } from './common.js';
import { failureNotice, readProblems } from './request-notices.js';

/**
 * What the parts of the page are rendered from.
 * @typedef {object} UsageView
 * @property {UsageReport} report
 * @property {Route} route
 * @property {Measure} measure
 * @property {ProjectNames} projects
 * @property {Formatter} words
 * @property {string} language
 */

/** @type {WeakMap<Client, UsageStore>} A store outlives the element, so that Back from a session needs no request. */
const stores = new WeakMap();

export class UsageElement extends HTMLElement {
  /** @type {AppState | undefined} */
  #state;
  /** @type {UsageStore | undefined} */
  #store;
  /** The row that the pane showed at the last render, as JSON. It is empty if the pane was closed. */
  #paneRow = '';
  /** @type {Element | null} The link that opened the pane. */
  #opener = null;

  constructor() {
    super();
    this.addEventListener('scroll', (event) => this.#rememberScroll(/** @type {HTMLElement} */ (event.target)), true);
    this.addEventListener('keydown', ({ key }) => {
      if (key !== 'Escape' || !this.#paneRow || !this.#state) return;
      navigateTo(withChoices(this.#state.route, { by: undefined, group: undefined }));
    });
  }

  /** @param {AppState} state */
  set state(state) {
    const store = stores.get(state.client) ?? new UsageStore(state.client);
    stores.set(state.client, store);
    if (store !== this.#store) this.#store?.stop();
    store.onChange = () => this.#draw();
    this.#store = store;
    this.#state = state;
    this.#draw();
  }

  connectedCallback() {
    this.#draw();
    for (const scroller of /** @type {NodeListOf<HTMLElement>} */ (this.querySelectorAll('[data-scroll]'))) {
      scroller.scrollTop = this.#store?.scrolled.get(scroller.dataset.scroll ?? '') ?? 0;
    }
  }

  disconnectedCallback() {
    this.#store?.stop();
  }

  #draw() {
    const store = this.#store;
    if (!this.#state || !store || !this.isConnected) return;
    const { home, route, words } = this.#state;
    const { times } = chosenRange(route);
    const { report, outdated } = store.loadReport(times);
    if (home.page) store.noteActivity(home.page.sessions.map((row) => totalTokens(row.totalUsage)).join());
    const { error, loading: busy } = store.report;
    const measure = chosenMeasure(route, report);
    const projects = home.projects.add(report?.sessions.map((session) => session.project) ?? []);
    const language = home.catalog?.language ?? 'en';
    const view = report && !(outdated && error) ? { report, route, measure, projects, words, language } : undefined;
    const row = view && chosenRow(route);
    if (!row) store.sessions.abort();
    const refresh = h(
      'button.icon-button',
      { type: 'button', 'aria-label': words.get('web.usage.refresh'), onclick: () => store.refresh() },
      busy ? statusIcon('running') : icon('refresh'),
    );
    const focused = document.activeElement;
    render(this, [
      h(
        'div.usage-main',
        null,
        h(
          'header.ruled',
          null,
          titleBar(words, words.get('web.nav.usage'), refresh),
          usageControls(route, measure, words),
        ),
        error && failureNotice('web.usage.failed', error, () => store.refresh(), words),
        view
          ? memo('report', [report, route, words, projects.size, outdated], () => reportSheet(view, store, outdated))
          : !error && loading(words),
      ),
      row && sessionsPane(row, store.loadSessions(times, { ...row, order: measure }), store, view),
    ]);
    this.#fillDates(route);
    this.#moveFocus(row ? JSON.stringify(row) : '', focused);
  }

  /**
   * A date that is being typed is left alone, because setting its value would start its current part again.
   * @param {Route} route
   */
  #fillDates({ options }) {
    for (const input of this.querySelectorAll('input')) {
      if (input !== document.activeElement) input.value = options?.[input.name] ?? '';
    }
  }

  /**
   * Moves the focus into the pane when it shows another row, and back to that row's link when it closes.
   * @param {string} row
   * @param {Element | null} focused The element that had the focus before the render.
   */
  #moveFocus(row, focused) {
    if (row === this.#paneRow) return;
    this.#paneRow = row;
    if (row && focused?.closest('.usage-main')) this.#opener = focused;
    const fallback = this.querySelector(row ? '.usage-sessions h2' : 'h1');
    /** @type {HTMLElement | null} */ (!row && this.#opener?.isConnected ? this.#opener : fallback)?.focus();
  }

  /** @param {HTMLElement} scroller */
  #rememberScroll(scroller) {
    if (scroller.dataset.scroll) this.#store?.scrolled.set(scroller.dataset.scroll, scroller.scrollTop);
  }
}

/**
 * @param {UsageView} view
 * @param {UsageStore} store
 * @param {boolean} outdated Whether the report is still that of the time range before.
 */
function reportSheet(view, store, outdated) {
  const { report, route, words } = view;
  const empty = chosenRange(route).name === 'all' ? 'web.usage.none' : 'web.usage.none.range';
  const nothing = () =>
    outdated ? loading(words) : [emptyState(words, empty), readProblems(report.diagnostics, words)];
  return h(
    'div.usage-report',
    { 'data-scroll': 'report', 'aria-busy': outdated && 'true' },
    report.sessions.length ? usageOverview(view, store.zone) : nothing(),
  );
}
