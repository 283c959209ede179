// The styles of rendered Markdown, coloured code and terminal output. They are part of the base styles in `theme.js`.

/** Each has a contrast of at least 4.5 on the page, on a code block and on a diff's lines. */
const INKS = Object.entries({
  red: 'light-dark(#ab2720, #f79a92)',
  green: 'light-dark(#14663a, #7fd39f)',
  yellow: 'light-dark(#804a00, #e8bd72)',
  blue: 'light-dark(#1856ad, #8cbcf9)',
  magenta: 'light-dark(#7d35ab, #d2a8f5)',
  cyan: 'light-dark(#09626e, #6fcfd9)',
  grey: 'light-dark(#555f57, #a3ada5)',
});

/** @type {string} */
export const MARKUP_CSS = `
${INKS.map(([name, value]) => `.ink-${name} { color: var(--offshoot-ink-${name}, ${value}); }`).join('\n')}
.ink-bold { font-weight: 700; }
.ink-italic { font-style: italic; }
.ink-underline { text-decoration: underline; }
.ink-filled { border-radius: 2px; background: color-mix(in srgb, currentColor 12%, transparent); }

.typed { font-size: 14px; line-height: 1.6; white-space: pre-wrap; overflow-wrap: anywhere; tab-size: 4; }
.typed a { color: var(--accent); text-underline-offset: 2px; }

.prose { font-size: 14px; line-height: 1.6; overflow-wrap: anywhere; }
.prose :is(p, li) { white-space: pre-wrap; }
/* The tree normally arrives within a frame or two. The source is shown only if it does not. */
.prose.unparsed { animation: conceal 0.5s; }
@keyframes conceal { from, to { visibility: hidden; } }
:is(.prose, .prose blockquote) > * + * { margin-top: 8px; }
.prose :is(li + li, li > * + *) { margin-top: 3px; }
.prose :is(h3, h4) { font-size: 1em; font-weight: 600; }
.prose h3 { font-size: 1.1em; letter-spacing: -0.01em; }
.prose > * + :is(h3, h4) { margin-top: 16px; }
.prose strong { font-weight: 600; }
.prose :is(ul, ol) { padding-left: 22px; }
.prose ::marker { color: var(--muted); }
.prose a { color: var(--accent); text-underline-offset: 2px; }
.prose .path { text-decoration: underline dotted var(--muted); text-underline-offset: 2px; }
.prose code { padding: 1px 4px; border-radius: 4px; background: var(--hover); font-size: 0.86em; }
.prose pre { padding: 10px 12px; border-radius: 8px; background: var(--hover); }
.prose blockquote { margin-inline: 0; margin-bottom: 0; padding-left: 12px; border-left: 2px solid var(--line); color: var(--muted); }
.prose hr { border: 0; border-top: 1px solid var(--line); margin-block: 14px; }
.prose .table-box { contain: inline-size; overflow-x: auto; overscroll-behavior-x: contain; }
.prose .table-box:focus-visible { outline-offset: 2px; }
.prose table { overflow-wrap: break-word; border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
.prose :is(th, td) { min-width: 4em; padding: 4px 20px 4px 0; border-bottom: 1px solid var(--line); text-align: start; vertical-align: top; }
.prose .medium { min-width: 9em; }
.prose .long { min-width: 14em; }
.prose th { font-weight: 600; }
.prose .center { text-align: center; }
.prose .end { text-align: end; }
`;
