/**
 * Returns the compiled module. Each address is loaded only once, unless that fails.
 * @param {WasmSource} [source] By default, the file in this package. Bundlers recognize this way of naming it.
 * @returns {Promise<WebAssembly.Module>}
 */
export function loadModule(source?: WasmSource): Promise<WebAssembly.Module>;
export type WasmSource = string | URL | BufferSource | WebAssembly.Module;
