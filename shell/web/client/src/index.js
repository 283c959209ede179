// The entry point of the `offshoot-client` package: the client of a host, patches and stores. The elements, the
// WebAssembly reducer, React and the sidecar have their own entry points, so that an app loads only what it uses.

export { builtInCatalog } from './catalog.js';
export { Client, connect } from './client.js';
export { HostError } from './http.js';
export { findAgent, resolveTarget } from './lookup.js';
export { applyPatch, PatchError } from './patch.js';
export { SessionStore } from './store.js';
export { Subscription } from './subscription.js';
