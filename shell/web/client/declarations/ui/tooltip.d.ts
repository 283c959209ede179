/**
 * Shows the `data-hint` of the event's element on hover and on focus. A `title` attribute would not appear on focus.
 * The tooltip is a popover, so a scrolling list cannot clip it. Its text and position are updated on every frame.
 * @param {Event} event
 */
export function showTooltip(event: Event): void;
