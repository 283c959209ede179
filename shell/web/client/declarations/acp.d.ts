export { AcpStore } from "./acp/store.js";
export { builtInCatalog } from "./catalog.js";
export { AcpConnection, openAcp } from "./acp/connection.js";
export { findAgent, resolveTarget } from "./lookup.js";
