// The entry point of the `offshoot-client` package. It exports everything that runs in both Node and a browser. The
// custom elements need a browser, so they have their own entry point, `elements.js`.

export { Client, connect } from './client.js';
export { HostError } from './http.js';
export { findAgent, resolveTarget } from './lookup.js';
export { applyPatch, PatchError } from './patch.js';
export { SessionStore } from './store.js';
export { Subscription } from './subscription.js';
