// The controller of the web shell. It reads the route from the URL, subscribes to the session that the route names, and
// renders the page when either changes.

/** @import { Target } from '/client/lookup.js' */
/** @import { Subscription } from '/client/subscription.js' */
import { builtInCatalog, connect, resolveTarget } from '/client/index.js';
import { oncePerFrame, render } from '/client/ui/dom.js';
import { Formatter } from '/client/ui/formatter.js';
import { ConnectionStatus, refusedWith } from './connection.js';
import { CurrentRow } from './current-row.js';
import { FocusManager } from './focus.js';
import { HomeStore } from './home.js';
import { withoutBlock } from './named-block.js';
import { navigateTo, href, isStartPage, namesRow, parseRoute } from './route.js';
import { saveSetting, readSetting } from './settings.js';
import { Tokens } from './tokens.js';
import { frame, pageTitle } from './views/frame.js';
import { opensSearch, openSearch } from './views/search.js';
import { currentTab } from './views/tabs.js';

/** Owns the application's state: the route, the client and the current subscription. */
export class Shell {
  #redraw = oncePerFrame(() => this.#draw());
  #route = parseRoute(location.hash);
  #tokens;
  #client;
  #home;
  #connection = new ConnectionStatus(this.#redraw);
  #focus = new FocusManager();
  #currentRow = new CurrentRow();
  /** @type {{ id: string, store: Subscription } | undefined} */
  #followed;

  /** @param {string | undefined} linkToken The token in the link that opened the page. */
  constructor(linkToken) {
    this.#tokens = new Tokens(linkToken);
    this.#client = newClient(this.#tokens.current);
    this.#home = new HomeStore(this.#client, () => this.#homeChanged());
  }

  start() {
    addEventListener('hashchange', () => this.#navigate());
    addEventListener('offshoot-open', (event) => this.#open(/** @type {CustomEvent<Target>} */ (event).detail));
    addEventListener('keydown', (event) => this.#onKeyDown(event));
    addEventListener('storage', ({ key }) => (key === 'offshoot.lang' ? this.#reconnect() : applyTheme()));
    this.#tokens.onOffer(() => this.#checkToken());
    // The start page counts the seconds that each agent has worked or waited.
    setInterval(() => isStartPage(this.#route) && this.#home.atWork?.length && this.#redraw(), 1000);
    applyTheme();
    this.#navigate();
  }

  #reconnect() {
    this.#home.close();
    this.#client = newClient(this.#tokens.current);
    this.#home = new HomeStore(this.#client, () => this.#homeChanged());
    this.#follow(undefined);
    this.#navigate();
  }

  /** Another tab has a different token, so one of the two is old. The host decides which. */
  async #checkToken() {
    const client = this.#client;
    const outcome = await client.catalog().then(
      () => undefined,
      (error) => ({ error }),
    );
    if (client !== this.#client) return;
    if (!outcome) this.#tokens.share();
    else if (refusedWith(outcome, 401) && this.#tokens.rejected()) this.#reconnect();
  }

  #navigate() {
    this.#route = parseRoute(location.hash);
    this.#follow(this.#route.sessionId);
    this.#home.show(isStartPage(this.#route) ? '' : this.#route.page);
    this.#focus.navigated(this.#route);
    this.#homeChanged();
  }

  /** @param {string | undefined} id */
  #follow(id) {
    if (this.#followed?.id === id) return;
    this.#followed?.store.close();
    const { page, child } = this.#route;
    const expectsConversation = Boolean(child) || (page === 'session' && currentTab(this.#route) === 'conversation');
    this.#followed = id ? { id, store: this.#client.subscribe(id, { expectsConversation }) } : undefined;
    this.#followed?.store.addEventListener('change', () => {
      this.#addHarnessToRoute();
      this.#redraw();
    });
  }

  /**
   * Puts `HARNESS:ID` in the URL when the open session's id turns out to be shared. A bare id opens whichever session
   * is newer, so a reload or a later request could otherwise reach the other one.
   */
  #addHarnessToRoute() {
    const { id, store } = this.#followed ?? {};
    const harness = store?.session?.harness;
    const target = this.#home.page?.sessions.find((row) => row.id === id && row.harness === harness)?.target;
    // Read the URL again, because the user may have followed a link whose `hashchange` event has not arrived yet.
    const route = parseRoute(location.hash);
    if (target && route.sessionId === id) location.replace(href({ ...route, sessionId: target }));
  }

  #homeChanged() {
    if (refusedWith(this.#home, 401) && this.#tokens.rejected()) return this.#reconnect();
    if (this.#home.state === 'live') this.#tokens.accepted();
    const { page, catalog } = this.#home;
    const { id, store } = this.#followed ?? {};
    if (refusedWith(store, 404) && page?.sessions.some((row) => namesRow(id, row))) {
      // The session did not exist when the subscription began, so subscribe again.
      this.#follow(undefined);
      this.#follow(id);
    }
    this.#addHarnessToRoute();
    // Set the title immediately, because a hidden tab gets no animation frames.
    if (catalog) document.title = pageTitle(this.#home, store?.session, Formatter.of(catalog));
    this.#redraw();
  }

  /**
   * Handles `offshoot-open` from any button. A disabled button emits nothing, but the target is checked again here,
   * because other code can also emit the event.
   * @param {Target & { edit?: string }} target `edit` is a file whose change the conversation opens at.
   */
  #open(target) {
    const session = this.#followed?.store.session;
    const { agent, detail } = session ? resolveTarget(session, target) : {};
    if (!agent && !detail?.enabled) return;
    const route = withoutBlock(this.#route);
    const { edit } = target;
    if (agent && !agent.parentId) navigateTo({ page: 'session', sessionId: route.sessionId, options: { edit } });
    else navigateTo({ ...route, child: agent ? { agentId: agent.id } : target, options: { ...route.options, edit } });
  }

  /** @param {KeyboardEvent} event */
  #onKeyDown(event) {
    if (opensSearch(event)) return openSearch(event);
    const keysInUse = event.target instanceof HTMLInputElement || document.querySelector('.menu:popover-open');
    if (keysInUse || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === 'Escape' && this.#route.child) navigateTo({ ...withoutBlock(this.#route), child: undefined });
    if (event.key !== '/') return;
    event.preventDefault();
    document.getElementById('filter')?.focus();
  }

  #draw() {
    const home = this.#home;
    const route = this.#route;
    const store = this.#followed?.store;
    const app = /** @type {HTMLElement} */ (document.getElementById('app'));
    const locked = /** @type {HTMLElement} */ (document.getElementById('locked'));
    locked.hidden = home.state !== 'failed';
    app.hidden = !locked.hidden;
    const connection = this.#connection.update(home, store);
    // A host that does not answer gives no strings, and the page must still say so.
    const catalog = home.catalog ?? (connection === 'connecting' ? undefined : builtInCatalog(chosenLanguage()));
    if (!catalog) return;
    const words = Formatter.of(catalog);
    document.documentElement.lang = catalog.language;
    document.title = pageTitle(home, store?.session, words);
    render(
      app,
      frame({ client: this.#client, home, route, store, words, connection, changeSetting: this.#changeSetting }),
    );
    this.#currentRow.drawn(route.sessionId);
    this.#focus.drawn();
  }

  /** @type {(name: 'lang' | 'theme', value: string) => void} */
  #changeSetting = (name, value) => {
    saveSetting(name, value);
    if (name === 'lang') this.#reconnect();
    else applyTheme();
  };
}

function chosenLanguage() {
  return readSetting('lang') ?? (navigator.language.startsWith('zh') ? 'zh-CN' : undefined);
}

/** @param {string} token */
function newClient(token) {
  return connect({ url: location.origin, token, lang: chosenLanguage() });
}

function applyTheme() {
  document.documentElement.dataset.theme = readSetting('theme') ?? 'system';
}
