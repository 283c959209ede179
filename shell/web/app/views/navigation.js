// Renders the links to the pages that are not about one session.

/** @import { AppState } from './common.js' */
import { h } from '/client/ui/dom.js';
import { icon } from '/client/ui/icons.js';
import { href, isStartPage } from '../route.js';

/** `owns` lists the routes for which a link is marked as the current one. */
const PAGES = [
  { page: '', icon: 'start', label: 'web.nav.start', owns: [''] },
  { page: 'search', icon: 'search', label: 'web.nav.search', owns: ['search'] },
  { page: 'usage', icon: 'usage', label: 'web.nav.usage', owns: ['usage'] },
  { page: 'teams', icon: 'team', label: 'web.teams', owns: ['teams', 'team'] },
];

/** @param {AppState} state */
export function pageLinks({ route, words }) {
  const current = isStartPage(route) ? '' : route.page;
  const links = PAGES.map(({ page, icon: name, label, owns }) =>
    h('a', { href: href({ page }), 'aria-current': owns.includes(current) && 'page' }, icon(name), words.get(label)),
  );
  return h('div.pages', null, links);
}
