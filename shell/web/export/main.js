// The entry point of the page that `offshoot export` writes. It shows the session that is stored in the page itself.
// The URL fragment says what is open, so a link can name a child, and Back and Forward work.

/** @import { Target } from '/client/lookup.js' */
import '/client/elements.js';
import { builtInCatalog } from '/client/catalog.js';
import { resolveTarget } from '/client/lookup.js';
import { render } from '/client/ui/dom.js';
import { Formatter } from '/client/ui/formatter.js';
import { baseSheet } from '/client/ui/theme.js';
import { namesBlock, revealNamedBlock } from '../app/named-block.js';
import { navigateTo, parseRoute } from '../app/route.js';
import { FilesElement } from '../app/views/files.js';
import { TimelineElement } from '../app/views/timeline.js';
import { PageStore } from './store.js';
import { page } from './view.js';

const html = document.documentElement;
const app = /** @type {HTMLElement} */ (document.getElementById('app'));
const store = new PageStore(builtInCatalog(html.lang));

function currentRoute() {
  const route = parseRoute(location.hash);
  return { ...route, page: route.page || 'session' };
}

function draw() {
  const words = Formatter.of(store.catalog ?? builtInCatalog());
  render(app, page({ route: currentRoute(), store, words, changeSetting }));
}

/** @type {(name: 'lang' | 'theme', value: string) => void} */
function changeSetting(name, value) {
  if (name === 'lang') {
    html.lang = value;
    store.translate(builtInCatalog(value));
  } else {
    html.dataset.theme = value;
  }
  draw();
}

function showRoute() {
  draw();
  const route = currentRoute();
  const { child } = route;
  const conversation = document.querySelector('offshoot-conversation');
  const isRevealed = namesBlock(route) && revealNamedBlock(route);
  // The control that opened the child may be gone, and on a phone the child is below the tree.
  if (child && document.activeElement === document.body) document.getElementById('child-title')?.focus();
  if (isRevealed || child) conversation?.parentElement?.scrollIntoView({ block: 'nearest' });
}

/**
 * A disabled button emits nothing, but the target is checked again here, as in the web shell.
 * @param {Target & { edit?: string }} target `edit` is a file whose change the conversation opens at.
 */
function open(target) {
  const { agent, detail } = store.session ? resolveTarget(store.session, target) : {};
  const options = { edit: target.edit };
  if (agent) navigateTo({ page: 'session', child: agent.parentId ? { agentId: agent.id } : undefined, options });
  else if (detail?.enabled) navigateTo({ page: 'session', child: target });
}

document.adoptedStyleSheets = [baseSheet()];
customElements.define('shell-files', FilesElement);
customElements.define('shell-timeline', TimelineElement);
addEventListener('hashchange', showRoute);
addEventListener('offshoot-open', (event) => open(/** @type {CustomEvent<Target>} */ (event).detail));
addEventListener('keydown', ({ key }) => {
  if (key === 'Escape' && currentRoute().child) navigateTo({ page: 'session' });
});
showRoute();
