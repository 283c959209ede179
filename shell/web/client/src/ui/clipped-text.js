// One line of text that can be opened in a popover if it does not fit.

import { h } from './dom.js';
import { togglePopover } from './popover.js';

const TAG = 'offshoot-clipped';

/**
 * Renders text on one line. While it is cut off, it is a button that shows all of it. It must not be inside another
 * button or a link.
 * @param {string} text
 * @param {string} [classes]
 */
export function clippedText(text, classes) {
  if (!customElements.get(TAG)) customElements.define(TAG, elementClass());
  return h(`${TAG}.clip`, { class: classes, 'data-text': text }, text);
}

/** The class is made on first use, because a server has no `HTMLElement`. */
function elementClass() {
  const observer = new ResizeObserver((entries) => {
    const elements = entries.map(({ target }) => /** @type {HTMLElement} */ (target));
    // Measure all before changing any, so that the page is laid out only once.
    const clipped = elements.map((element) => element.scrollWidth > element.clientWidth);
    elements.forEach((element, index) => setClipped(element, clipped[index]));
  });
  return class extends HTMLElement {
    static observedAttributes = ['data-text'];
    details = () => h('p.whole', null, this.dataset.text);

    connectedCallback() {
      observer.observe(this);
    }

    disconnectedCallback() {
      observer.unobserve(this);
    }

    attributeChangedCallback() {
      // A new text need not change the size, but a new observation always reports once.
      observer.unobserve(this);
      if (this.isConnected) observer.observe(this);
    }
  };
}

/**
 * @param {HTMLElement} element
 * @param {boolean} isClipped
 */
function setClipped(element, isClipped) {
  // An element that stopped being focusable would drop the focus.
  if (!isClipped && element.matches(':focus')) return;
  const attributes = {
    role: 'button',
    tabindex: '0',
    title: element.dataset.text ?? '',
    'aria-expanded': element.ariaExpanded ?? 'false',
  };
  for (const [name, value] of Object.entries(attributes)) {
    if (isClipped) element.setAttribute(name, value);
    else element.removeAttribute(name);
  }
  element.onclick = isClipped ? togglePopover : null;
  element.onkeydown = isClipped ? activateByKey : null;
}

/** @param {KeyboardEvent} event */
function activateByKey(event) {
  if (event.key !== 'Enter' && event.key !== ' ') return;
  event.preventDefault();
  togglePopover(event);
}
