// Runs in Node as well as in a browser. The custom elements are in `elements.js`.

export { Client, connect } from './client.js';
export { HostError } from './http.js';
export { findAgent, resolveTarget } from './lookup.js';
export { applyPatch, PatchError } from './patch.js';
export { SessionStore } from './store.js';
export { Subscription } from './subscription.js';
