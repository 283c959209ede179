// The colours, fonts and base styles that the custom elements and the web shell share. They are constructed style
// sheets, which need no request, no bundler setting and no exception in a content security policy.

import { MARKUP_CSS } from './markup-css.js';

/** The colours follow the page's `color-scheme`. A page can override each variable by setting `--offshoot-NAME`. */
const CSS_VARIABLES = Object.entries({
  font: 'Inter, system-ui, "Segoe UI", "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", sans-serif',
  mono: 'ui-monospace, "SF Mono", "Cascadia Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace',
  background: 'light-dark(#ffffff, #161917)',
  surface: 'light-dark(#f6f7f5, #1d211e)',
  line: 'light-dark(#e2e5e0, #2d332f)',
  text: 'light-dark(#1c211d, #e2e7e2)',
  muted: 'light-dark(#5c665e, #9aa59c)',
  accent: 'light-dark(#17703f, #62cb8e)',
  running: 'light-dark(#1a5fbf, #7db4f8)',
  waiting: 'light-dark(#8f5200, #f0b757)',
  failed: 'light-dark(#b62c25, #f58f86)',
}).map(([name, value]) => `--${name}: var(--offshoot-${name}, ${value});`);

const BASE_CSS = `
:host, :root {
  ${CSS_VARIABLES.join('\n')}
  --hover: color-mix(in srgb, var(--text) 5%, transparent);
  --selected: color-mix(in srgb, var(--accent) 9%, transparent);
  --attention: light-dark(#fff4d9, #33290f);
  --ring: color-mix(in srgb, var(--accent) 45%, transparent);
  --guide: color-mix(in srgb, var(--muted) 40%, transparent);
  font: 13px/1.5 var(--font); color: var(--text); scrollbar-color: var(--guide) transparent;
}
:host([hidden]), [hidden] { display: none !important; }
* { box-sizing: border-box; scrollbar-width: thin; }
p, h1, h2, h3, h4, ul, ol, pre { margin: 0; padding: 0; }
button { font: inherit; color: inherit; background: none; border: 0; padding: 0; text-align: start; cursor: pointer; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: -2px; }
.opener:hover:not([aria-disabled]) { background: var(--hover); }
.opener[aria-disabled] { cursor: not-allowed; color: var(--muted); background: none; }
.clip { min-width: 0; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.muted, .figure { color: var(--muted); }
.figure, .status { flex: none; font-size: 12px; white-space: nowrap; }
.figure { font-variant-numeric: tabular-nums; }
.visually-hidden { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); white-space: nowrap; }
.badge {
  flex: none; padding: 0 6px; border-radius: 4px; font-size: 11px; line-height: 18px; font-weight: 500;
  white-space: nowrap; color: var(--muted); background: var(--hover);
}
.icon {
  flex: none; display: block; width: 16px; height: 16px;
  fill: none; stroke: currentColor; stroke-width: 1.4; stroke-linecap: round; stroke-linejoin: round;
}
[data-state] { --tone: var(--muted); }
[data-state=running], [data-state=current] { --tone: var(--running); }
[data-state=waiting] { --tone: var(--waiting); }
[data-state=completed] { --tone: var(--accent); }
[data-state=failed] { --tone: var(--failed); }
.mark, .status { flex: none; color: var(--tone); }
.status[data-state=completed] { color: var(--muted); }
.status[data-state=waiting] { font-weight: 600; }
.mark { display: block; }
.mark[data-state=running] { animation: turn 1.1s linear infinite var(--offshoot-play-state, running); }
.mark[data-state=creating] { animation: turn 4s linear infinite var(--offshoot-play-state, running); stroke-dasharray: 1.5 3; }
.offline .mark[data-state] { animation: none; color: var(--muted); }
@keyframes turn { to { rotate: 1turn; } }
@media (prefers-reduced-motion) { .mark[data-state] { animation: none; } }
.tooltip {
  position: fixed; inset: auto; margin: 0; padding: 3px 8px; border: 0; border-radius: 5px; font-size: 12px;
  color: var(--background); background: var(--text); pointer-events: none;
}
button.info, offshoot-clipped[role] { cursor: pointer; }
button.info { max-width: 100%; border-radius: 3px; text-decoration: underline dotted var(--guide); text-underline-offset: 3px; }
button.info:is(:hover, [aria-expanded=true]) { color: var(--text); text-decoration-color: currentColor; }
button.info:focus-visible { outline-offset: 1px; }
offshoot-clipped { display: block; }
.popover {
  position: fixed; inset: auto; width: max-content; max-width: min(380px, 100vw - 12px); margin: 0; padding: 10px 12px;
  border: 1px solid var(--guide); border-radius: 8px; overflow: auto; overscroll-behavior: contain;
  font: 12px/1.5 var(--font); letter-spacing: normal; text-align: start; white-space: normal; overflow-wrap: anywhere;
  color: var(--text); background: var(--background); box-shadow: 0 6px 20px #0003;
}
.popover > * + * { margin-top: 8px; }
.popover > .muted { max-width: 22em; }
.popover .whole { font-size: 13px; white-space: pre-wrap; }
.pairs { display: grid; grid-template-columns: auto auto; gap: 2px 20px; margin: 0; font-variant-numeric: tabular-nums; }
.pairs dt { color: var(--muted); }
.popover .pairs dd { display: block; margin: 0; font: inherit; text-align: end; }
.scroller { flex: 1; min-height: 0; overflow: hidden auto; overflow-anchor: none; position: relative; }
.row { display: flow-root; }
.callout { display: flex; gap: 8px; align-items: center; padding: 8px 12px; border-radius: 8px; background: var(--surface); }

pre, code { font: 12px/1.55 var(--mono); tab-size: 4; }
pre { white-space: pre-wrap; overflow-wrap: anywhere; }
${MARKUP_CSS}`;

/** @param {string} css */
function createSheet(css) {
  const styleSheet = new CSSStyleSheet();
  styleSheet.replaceSync(css);
  return styleSheet;
}

/** @type {CSSStyleSheet | undefined} */
let sharedSheet;

/** Returns the style sheet that every view shares. It is created on first use, because a server has no such class. */
export function baseSheet() {
  return (sharedSheet ??= createSheet(`@layer offshoot { ${BASE_CSS} }`));
}

/**
 * Attaches a shadow root that uses the base styles and `css`.
 * @param {HTMLElement} element
 * @param {string} css
 */
export function attachStyledShadow(element, css) {
  const root = element.attachShadow({ mode: 'open' });
  root.adoptedStyleSheets = [baseSheet(), createSheet(css)];
  return root;
}
