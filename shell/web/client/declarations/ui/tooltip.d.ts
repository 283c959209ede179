/**
 * Shows a control's hint on hover and on focus, which a `title` cannot do. The tip lies in the top layer, where no
 * scrolling list clips it, and it follows the control's `data-hint` for as long as it is shown.
 * @param {Event} event
 */
export function showTooltip(event: Event): void;
