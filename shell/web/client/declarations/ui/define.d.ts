/** Does nothing if the elements are registered already, or if there is no DOM, as during server rendering. */
export function defineElements(): void;
