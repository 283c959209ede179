/** @type {HTMLElement | undefined} */
let tip;
/** @type {HTMLElement | undefined} */
let owner;

/**
 * Shows a control's hint on hover and on focus, which a `title` cannot do. The tip lies in the top layer, where no
 * scrolling list clips it, and it follows the control's `data-hint` for as long as it is shown.
 * @param {Event} event
 */
export function showHint(event) {
  const watching = owner;
  owner = /** @type {HTMLElement} */ (event.currentTarget);
  if (watching) return;
  addEventListener('keydown', dismiss);
  place();
}

/** @param {KeyboardEvent} event */
function dismiss(event) {
  if (event.key === 'Escape') hide();
}

function hide() {
  tip?.remove();
  tip = owner = undefined;
  removeEventListener('keydown', dismiss);
}

function place() {
  const hint = owner?.isConnected && owner.matches(':hover, :focus') && owner.dataset.hint;
  if (!owner || !hint) return hide();
  const root = owner.getRootNode();
  const home = root instanceof ShadowRoot ? root : document.body;
  if (!tip || tip.parentNode !== home) {
    tip?.remove();
    tip = Object.assign(document.createElement('div'), { className: 'tooltip', popover: 'manual', role: 'tooltip' });
    home.append(tip);
    tip.showPopover();
  }
  if (tip.textContent !== hint) tip.textContent = hint;
  const box = owner.getBoundingClientRect();
  const above = box.top - tip.offsetHeight - 4;
  tip.style.left = `${Math.max(4, Math.min(box.left + 8, innerWidth - tip.offsetWidth - 4))}px`;
  tip.style.top = `${above < 4 ? box.bottom + 4 : above}px`;
  requestAnimationFrame(place);
}
