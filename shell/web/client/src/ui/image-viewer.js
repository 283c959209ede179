// Shows an image over the page, as large as the window allows or at its actual size.

/** @import { Formatter } from './formatter.js' */
import { h, render } from './dom.js';
import { icon } from './icons.js';

/**
 * Opens the viewer. Escape or a click beside the image closes it, and the browser gives the focus back.
 * @param {HTMLElement} opener The button that was used. The viewer goes into its root, which has the styles.
 * @param {{ src: string, alt: string }} image
 * @param {Formatter} words
 */
export function showImage(opener, { src, alt }, words) {
  const dialog = Object.assign(document.createElement('dialog'), { className: 'viewer', ariaLabel: alt });
  let isActualSize = false;
  const toggleSize = () => {
    isActualSize = !isActualSize;
    draw();
  };
  const close = () => dialog.close();
  /** @param {Event} event */
  const onStageClick = (event) => (event.target === event.currentTarget ? close() : toggleSize());
  const draw = () => {
    const sizeProps = { type: 'button', 'aria-pressed': String(isActualSize), onclick: toggleSize };
    const closeProps = { type: 'button', 'aria-label': words.get('web.close'), onclick: close };
    const stageProps = { tabindex: 0, role: 'group', 'aria-label': alt, class: isActualSize && 'actual' };
    render(dialog, [
      h(
        'div.bar',
        null,
        h('span.clip', null, alt),
        h('button.action', sizeProps, words.get('web.image.actualSize')),
        h('button.action.close', closeProps, icon('close')),
      ),
      h('div.stage', { ...stageProps, onclick: onStageClick }, h('img', { src, alt })),
    ]);
  };
  draw();
  // The page behind must not act on these keys: Escape would also close the pane that the image is in.
  dialog.addEventListener('keydown', (event) => event.stopPropagation());
  dialog.addEventListener('close', () => dialog.remove());
  opener.getRootNode().appendChild(dialog);
  dialog.showModal();
  /** @type {HTMLElement} */ (dialog.querySelector('.close')).focus();
}
