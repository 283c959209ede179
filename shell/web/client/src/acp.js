// The entry point of `offshoot-client/acp`: the SDK's ACP connection and reducer, running in this process as
// WebAssembly.

export { AcpConnection, openAcp } from './acp/connection.js';
export { AcpStore } from './acp/store.js';
export { builtInCatalog } from './catalog.js';
export { findAgent, resolveTarget } from './lookup.js';
