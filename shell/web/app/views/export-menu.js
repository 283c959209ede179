// `<shell-export>`: the button in a session's header that downloads the session as a file.

/** @import { ExportFormat } from '/client/client.js' */
/** @import { Session } from '/types/model.js' */
/** @import { AppState } from './common.js' */
import { h, render } from '/client/ui/dom.js';
import { icon, statusIcon } from '/client/ui/icons.js';
import { LatestRequest } from '../latest-request.js';
import { causeOf } from './request-notices.js';

/** @type {Record<ExportFormat, string>} */
const EXTENSIONS = { html: 'html', markdown: 'md', json: 'json', otlp: 'otlp.json' };
/** In code points. With four bytes for each, the whole name still fits the 255 bytes that file systems allow. */
const MAX_TITLE_LENGTH = 48;
/** The browser may ask where to save the file before it reads the content. */
const KEEP_FILE_MS = 5 * 60_000;

export class ExportElement extends HTMLElement {
  /** @type {AppState | undefined} */
  #state;
  /** @type {ExportFormat} */
  #format = 'html';
  #content = true;
  #attempts = 0;
  /** @type {LatestRequest<string>} Its value is the name of the saved file. */
  #download = new LatestRequest(() => this.#settled());

  /** @param {AppState} state */
  set state(state) {
    this.#state = state;
    this.#draw();
  }

  disconnectedCallback() {
    this.#download.abort();
  }

  #start() {
    const { client, store } = this.#state ?? {};
    const session = store?.session;
    const sessionId = this.#state?.route.sessionId;
    if (!client || !session || !sessionId) return;
    const query = { format: this.#format, content: this.#content };
    this.#download.run(++this.#attempts, async (signal) => {
      const name = fileName(session, query);
      save(await client.export(sessionId, query, { signal }), name);
      return name;
    });
  }

  #reset() {
    this.#download.abort();
    this.#download.value = undefined;
  }

  /** A failure opens the menu again if the user has closed it meanwhile, so that it is not missed. */
  #settled() {
    this.#draw();
    if (this.#download.error) /** @type {HTMLElement} */ (this.querySelector('[popover]')).togglePopover(true);
  }

  /** @param {SubmitEvent} event */
  #onSubmit = (event) => {
    event.preventDefault();
    const wasLoading = this.#download.loading;
    this.#reset();
    if (!wasLoading) this.#start();
    this.#draw();
  };

  /** @param {Event} event */
  #onChange = (event) => {
    const choices = new FormData(/** @type {HTMLFormElement} */ (event.currentTarget));
    this.#format = /** @type {ExportFormat} */ (choices.get('format'));
    this.#content = !choices.has('noContent');
    this.#reset();
    this.#draw();
  };

  /** @param {ToggleEvent} event */
  #place = ({ target }) => {
    const box = this.getBoundingClientRect();
    const { style } = /** @type {HTMLElement} */ (target);
    style.setProperty('--top', `${box.bottom + 6}px`);
    style.setProperty('--right', `${innerWidth - box.right}px`);
  };

  /** @param {ToggleEvent} event */
  #focusFormat = ({ newState }) => {
    if (newState === 'open') /** @type {HTMLElement} */ (this.querySelector(':checked')).focus();
  };

  #draw() {
    if (!this.#state) return;
    const { words } = this.#state;
    const { loading, error, value: name } = this.#download;
    /** @type {(input: import('/client/ui/dom.js').Props, key: string) => import('/client/ui/dom.js').Child} */
    const choice = (input, key) =>
      h('label', null, h('input', input), h('b', null, words.get(key)), h('span', null, words.get(`${key}.about`)));
    const formats = Object.keys(EXTENSIONS).map((value) =>
      choice({ type: 'radio', name: 'format', value, checked: value === this.#format }, `web.download.${value}`),
    );
    const progress = [
      loading && [statusIcon('running'), words.get('web.download.working')],
      name && [statusIcon('completed'), words.get('web.download.done', { name })],
      error && [statusIcon('failed'), words.get('web.download.failed', { cause: causeOf(error, words) })],
    ];
    const label = words.get('web.download');
    render(this, [
      h(
        'button.button',
        { type: 'button', popovertarget: 'export-menu', 'aria-haspopup': 'dialog', 'aria-label': label },
        loading ? statusIcon('running') : icon('download'),
        h('span.export-label', null, label),
      ),
      h(
        'div.menu.export-menu',
        {
          id: 'export-menu',
          popover: 'auto',
          role: 'dialog',
          'aria-label': words.get('web.download.title'),
          onbeforetoggle: this.#place,
          ontoggle: this.#focusFormat,
        },
        h(
          'form',
          { onsubmit: this.#onSubmit, onchange: this.#onChange },
          h('fieldset', null, h('legend', null, words.get('web.download.title')), formats),
          choice({ type: 'checkbox', name: 'noContent' }, 'web.download.noContent'),
          this.#content && this.#format !== 'otlp' && h('p.export-warning', null, words.get('web.download.secrets')),
          h(
            'div.export-actions',
            null,
            h('p', { role: 'status' }, progress),
            h(
              'button.button',
              { class: !loading && 'main-action' },
              words.get(loading ? 'web.download.cancel' : 'web.download.start'),
            ),
          ),
        ),
      ),
    ]);
  }
}

/**
 * Names the file after the session, such as `fix-the-checkout-6cad96d5.html`. The title is content, so an export
 * without content does not have it in its name either.
 * @param {Session} session
 * @param {{ format: ExportFormat, content: boolean }} query
 */
function fileName({ title, id }, { format, content }) {
  const shortTitle = [...(content && title ? title : '')].slice(0, MAX_TITLE_LENGTH).join('');
  const parts = [
    wordsOf(shortTitle).join('-') || 'session',
    wordsOf(id).join('').slice(0, 8),
    !content && 'no-content',
  ];
  return `${parts.filter(Boolean).join('-')}.${EXTENSIONS[format]}`;
}

/** @param {string} text */
function wordsOf(text) {
  return text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
}

/**
 * @param {Blob} content
 * @param {string} name
 */
function save(content, name) {
  // The address of a blob has this page's origin, which holds the token. With this type it cannot be opened as a page.
  const href = URL.createObjectURL(content.slice(0, content.size, 'application/octet-stream'));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_FILE_MS);
}
