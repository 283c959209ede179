// The styles of <offshoot-conversation>. They build on the shared styles in `theme.js`.

import { CALL_CSS } from './call-css.js';

/** @type {string} */
export const CONVERSATION_CSS = `
:host { display: flex; flex-direction: column; min-height: 0; background: var(--background); container-type: inline-size; }
.rows, .footer, .missing, .requests { padding-inline: max(20px, 50% - 390px); }
.row[data-index="0"] .block { margin-top: 18px; }
.rows { margin-bottom: 16px; }
.row:focus-visible { border-radius: 10px; outline-offset: 2px; }
.row[data-revealed] > .block { border-radius: 8px; outline: 2px solid var(--ring); outline-offset: 4px; }
.row[data-revealed]:focus-visible, .row[data-revealed] > .block > .fold:focus-visible { outline: none; }
.row[data-revealed]:is(:focus-visible, :has(> .block > .fold:focus-visible)) > .block { outline-color: var(--accent); }
.row[data-revealed] > .block:is([data-kind=tool], [data-kind=thought]) { margin-block: 8px; outline-offset: 7px; }
::highlight(offshoot-match) { color: #1c211d; background-color: #ffd866; }
.absent::after { content: ''; display: block; width: 45%; height: 10px; margin-top: 12px; border-radius: 5px; background: var(--hover); }
.empty { padding: 48px 20px; text-align: center; color: var(--muted); }
.missing { display: grid; gap: 12px; padding-top: 16px; overflow: auto; }
.plain { white-space: pre-wrap; overflow-wrap: anywhere; }

.block { margin-block: 6px; position: relative; }
.block:is([data-kind=tool], [data-kind=thought]) { margin-block: 0; }
.block[data-kind=launch] { margin-block: 4px; }
.block[data-kind=user] { margin-block: 12px 8px; padding: 10px 14px; border-radius: 10px; background: var(--surface); }
.block[data-kind=notice] { padding-left: 12px; border-left: 2px solid var(--line); font-size: 12px; color: var(--muted); }
.block[data-kind=error] { padding: 8px 12px; border-radius: 8px; color: var(--failed); background: color-mix(in srgb, var(--failed) 8%, transparent); }
.block:is([data-kind=plan], [data-kind=permission], [data-kind=question]) { display: grid; gap: 6px; padding: 10px 12px; border: 1px solid var(--line); border-radius: 10px; }
.block.aside { color: var(--muted); border-left: 2px dotted var(--guide); padding-left: 12px; }
.heading { display: flex; justify-content: space-between; align-items: center; gap: 12px; font-weight: 600; }
.heading > :is(.muted, .figure) { font-weight: 400; }
.lead, .steps li { display: flex; gap: 8px; }
:is(.lead, .steps li) > .mark { margin-top: 2px; align-self: start; }
.steps { display: grid; gap: 3px; overflow-wrap: anywhere; }
.steps [data-step=completed] { color: var(--muted); }
.field, .questions { display: grid; gap: 6px; }
.questions { margin: 2px 0 8px 24px; }
[data-chosen] { font-weight: 500; }
.exit { flex: none; font-size: 12px; }
.attachments { display: grid; gap: 6px; margin-block: 6px; overflow-wrap: anywhere; }
:is([data-kind=tool], [data-kind=thought]) > .attachments { margin-left: 24px; }
.attachments li { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 8px; }
.attachments img { max-width: 100%; max-height: 320px; border: 1px solid var(--line); border-radius: 8px; }
:is(.attachments, [data-kind=question]) a { color: var(--accent); text-decoration: underline; }
.attachments details { flex-basis: 100%; min-width: 0; }
.attachments summary { cursor: pointer; font-size: 12px; color: var(--accent); }
.answer { display: grid; gap: 10px; }
fieldset { min-width: 0; margin: 0; padding: 0; border: 0; }
legend { margin-bottom: 6px; padding: 0; }
.choice { display: flex; align-items: baseline; gap: 8px; overflow-wrap: anywhere; }
.choice input { flex: none; margin: 0; translate: 0 2px; accent-color: var(--accent); }
.field > input { padding: 5px 8px; border: 1px solid var(--guide); border-radius: 6px; font: inherit; color: inherit; background: none; }
.actions { display: flex; flex-wrap: wrap; gap: 8px; margin-top: 2px; }
.action { padding: 4px 12px; border: 1px solid var(--guide); border-radius: 6px; font-weight: 500; overflow-wrap: anywhere; }
.action:hover { border-color: var(--text); }
.action:focus-visible { outline-offset: 2px; }
.action.primary { border-color: var(--accent); color: light-dark(#ffffff, #161917); background: var(--accent); }
.action[aria-disabled] { opacity: 0.55; cursor: progress; }
.more { margin-top: 2px; padding-block: 3px; font-size: 12px; font-weight: 500; color: var(--accent); }

.fold { display: flex; align-items: center; gap: 8px; width: calc(100% + 12px); height: 26px; margin-inline: -6px; padding-inline: 6px; border-radius: 6px; color: var(--muted); }
.fold:hover { background: var(--hover); }
.fold > .icon:last-child { margin-left: auto; visibility: hidden; }
.fold:is(:hover, :focus-visible, [aria-expanded=true]) > .icon:last-child { visibility: visible; }
.name { flex: none; max-width: 50%; font-weight: 500; color: var(--text); }
[data-kind=thought] :is(.name, .prose) { color: var(--muted); font-size: 13px; }
.unfolded { margin: 2px 0 8px 24px; }

.launch { border: 1px solid var(--line); border-radius: 10px; overflow: hidden; }
.launch:has([data-state=creating]) { border-style: dashed; border-color: var(--guide); }
.launch:has([data-state=waiting]) { border-color: var(--waiting); }
.launch > * + * { border-top: 1px solid var(--line); }
.launch .heading { padding: 6px 12px; font-size: 12px; font-weight: 500; white-space: nowrap; background: var(--surface); }
.launch .opener { display: grid; grid-template-columns: 16px minmax(0, 1fr) auto 16px; align-items: center; gap: 3px 8px; width: 100%; padding: 9px 8px 9px 12px; }
.launch .opener:only-child { border-radius: 9px; }
.launch .opener[aria-current] { background: var(--selected); }
.launch .opener > .icon { color: var(--muted); }
.launch .opener[aria-disabled] > .icon { visibility: hidden; }
.title { font-weight: 600; }
.outcome, .about { display: flex; align-items: center; gap: 8px; }
.outcome > :empty { display: none; }
.about { grid-column: 2 / 4; font-size: 12px; color: var(--muted); }
.type { flex: none; max-width: 40%; font-weight: 500; }
.note { flex: 1; }
@container (width < 560px) { .about .figure { display: none; } }

.requests { flex: none; max-height: 50%; overflow: auto; }
.bottom { position: relative; }
.footer { display: flex; align-items: center; gap: 8px; height: 36px; border-top: 1px solid var(--line); font-size: 12px; }
.footer > .muted:not(:empty) { flex: 1 1 0; min-width: 25%; }
.footer .figure { flex: 0 1 auto; margin-left: auto; }
.latest {
  position: absolute; right: 20px; bottom: 48px; display: flex; align-items: center; gap: 4px; padding: 4px 12px 4px 8px;
  border: 1px solid var(--line); border-radius: 14px; font-size: 12px; background: var(--background); box-shadow: 0 2px 8px #0002;
}
${CALL_CSS}
@media (pointer: coarse) {
  .fold, .disclosure, .more, .latest, .action, .step .opener { min-height: 32px; }
  /* Without a pointer that hovers, only this arrow says that a line unfolds. */
  .fold > .icon:last-child { visibility: visible; }
}`;
