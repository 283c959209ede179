// The tooltip that explains why a button is disabled. Only one tooltip is visible at a time.

/** @type {HTMLElement | undefined} */
let tooltip;
/** @type {HTMLElement | undefined} */
let anchor;

/**
 * Shows the `data-hint` of the event's element on hover and on focus. A `title` attribute would not appear on focus.
 * The tooltip is a popover, so a scrolling list cannot clip it. Its text and position are updated on every frame.
 * @param {Event} event
 */
export function showTooltip(event) {
  const previousAnchor = anchor;
  anchor = /** @type {HTMLElement} */ (event.currentTarget);
  if (previousAnchor) return;
  addEventListener('keydown', dismiss);
  updatePosition();
}

/** @param {KeyboardEvent} event */
function dismiss(event) {
  if (event.key === 'Escape') hide();
}

function hide() {
  tooltip?.remove();
  tooltip = undefined;
  anchor = undefined;
  removeEventListener('keydown', dismiss);
}

function updatePosition() {
  const hint = anchor?.isConnected && anchor.matches(':hover, :focus') && anchor.dataset.hint;
  if (!anchor || !hint) return hide();
  const root = anchor.getRootNode();
  const container = root instanceof ShadowRoot ? root : document.body;
  if (!tooltip || tooltip.parentNode !== container) {
    tooltip?.remove();
    tooltip = Object.assign(document.createElement('div'), {
      className: 'tooltip',
      popover: 'manual',
      role: 'tooltip',
    });
    container.append(tooltip);
    tooltip.showPopover();
  }
  if (tooltip.textContent !== hint) tooltip.textContent = hint;
  const box = anchor.getBoundingClientRect();
  const above = box.top - tooltip.offsetHeight - 4;
  tooltip.style.left = `${Math.max(4, Math.min(box.left + 8, innerWidth - tooltip.offsetWidth - 4))}px`;
  tooltip.style.top = `${above < 4 ? box.bottom + 4 : above}px`;
  requestAnimationFrame(updatePosition);
}
