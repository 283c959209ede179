export { builtInCatalog } from "./catalog.js";
export { HostError } from "./http.js";
export { SessionStore } from "./store.js";
export { Subscription } from "./subscription.js";
export { Client, connect } from "./client.js";
export { findAgent, resolveTarget } from "./lookup.js";
export { applyPatch, PatchError } from "./patch.js";
