/**
 * Returns the compiled module. Each address is loaded only once, unless that fails.
 * @param {WasmSource} [source]
 * @returns {Promise<WebAssembly.Module>}
 */
export function loadModule(source?: WasmSource): Promise<WebAssembly.Module>;
export type WasmSource = string | URL | BufferSource | WebAssembly.Module;
