// The styles of a conversation's tool calls, diffs, plan steps and images.

/** @type {string} */
export const CALL_CSS = `
.added { color: var(--accent); }
.removed { color: var(--failed); }
[data-kind=tool] .unfolded { border: 1px solid var(--line); border-radius: 8px; overflow: hidden; }
[data-kind=tool] .unfolded > * + * { border-top: 1px solid var(--line); }
.input, .output, :is(.unfolded, .diff, .launch) > .plain { padding: 8px 12px; }
.input, .file { background: var(--surface); }
.output, .raw { max-height: 360px; overflow: auto; }
.fields { font: 12px/1.55 var(--mono); white-space: pre-wrap; overflow-wrap: anywhere; tab-size: 4; }
.fields :is(dl, dd) { margin: 0; min-width: 0; }
.fields dl > div { display: flex; flex-wrap: wrap; }
.fields dt { color: var(--muted); }
.fields dt::after { content: ':'; }
.fields dd { padding-left: 1ch; }
.fields dd:has(dl, ul) { flex-basis: 100%; padding-left: 2ch; }
.fields li { list-style: '- '; margin-left: 2ch; }
.file { padding: 4px 12px; font: 11px/1.6 var(--mono); color: var(--muted); overflow-wrap: anywhere; }
.diff .file { display: flex; gap: 8px; }
.diff .file > :first-child { flex: 1; }
.diff .file > .figure { font-size: inherit; }
.diff pre > * { display: block; min-height: 1lh; padding: 0 12px 0 calc(var(--gutter) + 6px); text-decoration: none; position: relative; }
.diff pre > ::before { content: attr(data-gutter); position: absolute; left: 6px; white-space: pre; color: var(--muted); }
.diff pre > .hunk { color: var(--muted); background: var(--hover); }
.diff pre > .hunk:empty { min-height: 9px; }
.diff ins { background: #2ea05a20; }
.diff del { background: #e5484d20; }
.cut { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 8px; padding: 2px 12px; font-size: 12px; color: var(--muted); background: var(--surface); }
.diff > .cut { border-top: 1px solid var(--line); }
.cut > * { margin: 0; padding-block: 3px; }
.disclosure { display: flex; align-items: center; gap: 4px; width: 100%; padding: 3px 8px; font-size: 12px; color: var(--muted); }
.disclosure:hover { color: var(--text); background: var(--hover); }
.launch > .disclosure { padding-inline: 12px; gap: 8px; }
@container (width < 480px) { [data-kind=tool] .unfolded { margin-left: 0; } }

.step { display: flex; flex-wrap: wrap; align-items: start; gap: 2px 10px; min-width: 0; }
.step > .badge { flex: 0 1 auto; }
.step .opener { display: flex; align-items: center; gap: 6px; max-width: 100%; min-height: 24px; margin-block: -2px 2px; padding: 0 4px 0 6px; border: 1px solid var(--line); border-radius: 6px; font-size: 12px; }
.step .opener:not([aria-disabled]) { color: var(--text); }
.step .opener[aria-current] { background: var(--selected); }
.step .opener[data-state=creating] { border-style: dashed; border-color: var(--guide); }
.step .opener[data-state=waiting] { border-color: var(--waiting); }
.step .opener > .icon { color: var(--muted); }
.step .opener[aria-disabled] > .icon { width: 0; }

.enlarge { max-width: 100%; border-radius: 8px; cursor: zoom-in; }
.enlarge:focus-visible { outline-offset: 2px; }
.enlarge img { display: block; }
.viewer { width: 100vw; height: 100dvh; max-width: none; max-height: none; margin: 0; padding: 0; border: 0; color: var(--text); background: var(--surface); }
.viewer[open] { display: flex; flex-direction: column; }
.viewer .bar { display: flex; align-items: center; gap: 8px; padding: 8px 12px 8px 20px; border-bottom: 1px solid var(--line); background: var(--background); }
.viewer .bar > .clip { flex: 1; font-weight: 600; }
.viewer .action { flex: none; }
.viewer .close { padding: 6px; }
.viewer [aria-pressed=true] { border-color: var(--accent); background: var(--selected); }
.stage { flex: 1; display: flex; min-height: 0; padding: 16px; overflow: auto; overscroll-behavior: contain; }
.stage img { flex: none; max-width: 100%; max-height: 100%; margin: auto; cursor: zoom-in; box-shadow: 0 0 0 1px var(--line); }
.stage.actual img { max-width: none; max-height: none; cursor: zoom-out; }
`;
