// The SVG icons for statuses, tool kinds and navigation.

import { h } from './dom.js';

const RING = 'M8 2.25a5.75 5.75 0 1 0 0 11.5a5.75 5.75 0 1 0 0-11.5';
const DOCUMENT = 'M9 2H4.5a1 1 0 0 0-1 1v10a1 1 0 0 0 1 1h7a1 1 0 0 0 1-1V5.5L9 2v3.5h3.5';

/** SVG path data by icon name. Each path is a stroke on a 16 × 16 grid. */
const PATHS = new Map(
  Object.entries({
    running: 'M8 2.25A5.75 5.75 0 1 1 2.25 8',
    creating: RING,
    pending: RING,
    current: `${RING}M8 6.5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3M8 8v.1`,
    waiting: `${RING}M8 5v3.4M8 10.9v.1`,
    completed: `${RING}M5.6 8.2l1.7 1.7 3.1-3.6`,
    failed: `${RING}M6 6l4 4M10 6l-4 4`,
    cancelled: `${RING}M4 12l8-8`,
    lost: `${RING}M6.4 6.5a1.6 1.6 0 1 1 2.4 1.4c-.5.3-.8.5-.8 1M8 11v.1`,
    right: 'M6 4l4 4-4 4',
    left: 'M10 4L6 8l4 4',
    plus: 'M3.5 8h9M8 3.5v9',
    minus: 'M3.5 8h9',
    fit: 'M2 3.5v9M14 3.5v9M4.5 8h7M6.25 6L4.5 8l1.75 2M9.75 6l1.75 2-1.75 2',
    zoom: 'M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.3 10.3l3.2 3.2M5.2 7h3.6M7 5.2v3.6',
    down: 'M4 6l4 4 4-4',
    close: 'M4 4l8 8M12 4l-8 8',
    menu: 'M2.5 4h11M2.5 8h11M2.5 12h11',
    end: 'M8 3v10M4 9l4 4 4-4',
    download: 'M8 2.5v8M4.75 7.5L8 10.75l3.25-3.25M3 13.5h10',
    refresh: 'M13.25 8A5.25 5.25 0 1 1 11.7 4.3L13 5.5M13.25 2.5v3.25H10',
    parent: 'M6 3L3 6l3 3M3 6h6a4 4 0 0 1 4 4v3',
    branch: 'M4 2v12M4 10c0-3 6-1.5 6-5M10 5a1.5 1.5 0 1 0 0-3 1.5 1.5 0 0 0 0 3',
    team: 'M6 7.5a2.25 2.25 0 1 0 0-4.5 2.25 2.25 0 0 0 0 4.5M1.75 13a4.25 3.5 0 0 1 8.5 0M10.5 3.2a2.25 2.25 0 0 1 0 4.1M12 9.9c1.4.5 2.25 1.6 2.25 3.1',
    start: 'M2.5 7L8 2.25 13.5 7v5.5a1 1 0 0 1-1 1H10V9.5H6v4H3.5a1 1 0 0 1-1-1z',
    usage: 'M3.5 13.5v-4M8 13.5v-11M12.5 13.5v-7',
    thought: 'M6.25 14h3.5M6 11.5c0-1.5-2-2.5-2-5a4 4 0 0 1 8 0c0 2.5-2 3.5-2 5z',
    read: DOCUMENT,
    edit: 'M10.5 2.75l2.75 2.75L6 12.75l-3.5.75.75-3.5z',
    execute: 'M3 4.5L6.5 8 3 11.5M8.5 12H13',
    search: 'M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.3 10.3l3.2 3.2',
    fetch: `${RING}M2.25 8h11.5M8 2.25c-3 3-3 8.5 0 11.5 3-3 3-8.5 0-11.5`,
    other: 'M8 2l5.2 3v6L8 14l-5.2-3V5zM8 8v.1',
  }),
);

/**
 * Renders a decorative icon. An unknown name gets a generic icon.
 * @param {string} name
 */
export function icon(name) {
  const path = h('path', { d: PATHS.get(name) ?? PATHS.get('other') });
  return h('svg.icon', { viewBox: '0 0 16 16', 'aria-hidden': 'true' }, path);
}

/**
 * Renders the icon of a status in that status's colour. The icon spins for `running` and `creating`.
 * @param {string} state The status of an agent, call or task, or the reason why a button is disabled.
 */
export function statusIcon(state) {
  const name = state === 'in_progress' ? 'running' : state;
  return h('span.mark', { 'data-state': name }, icon(PATHS.has(name) ? name : 'pending'));
}
