// Loads and compiles the WebAssembly module, in Node, in a page or in a worker.

/** @typedef {string | URL | BufferSource | WebAssembly.Module} WasmSource */

/** @type {Map<string, Promise<WebAssembly.Module>>} */
const modulesByUrl = new Map();

/**
 * Returns the compiled module. Each address is loaded only once, unless that fails.
 * @param {WasmSource} [source] By default, the file in this package. Bundlers recognize this way of naming it.
 * @returns {Promise<WebAssembly.Module>}
 */
export async function loadModule(source = new URL('../../wasm/reducer.wasm', import.meta.url)) {
  if (source instanceof WebAssembly.Module) return source;
  if (typeof source !== 'string' && !(source instanceof URL)) return WebAssembly.compile(source);
  const url = String(source);
  const module = modulesByUrl.get(url) ?? read(url).then(WebAssembly.compile);
  modulesByUrl.set(url, module);
  try {
    return await module;
  } catch (cause) {
    modulesByUrl.delete(url);
    const advice = "Serve offshoot-client/reducer.wasm, and give its address to openAcp as the option 'wasm'.";
    throw new Error(`Cannot load the reducer from ${url}. ${advice}`, { cause });
  }
}

/**
 * @param {string} url
 * @returns {Promise<BufferSource>}
 */
async function read(url) {
  if (url.startsWith('file:') && globalThis.process?.versions?.node) {
    // Node cannot fetch a file. The module's name is in a variable, so that bundlers for browsers leave it alone.
    const name = 'node:fs/promises';
    const { readFile } = await import(/* @vite-ignore */ /* webpackIgnore: true */ name);
    return readFile(new URL(url));
  }
  const response = await fetch(url);
  if (!response.ok) throw new Error(`HTTP status ${response.status}`);
  return response.arrayBuffer();
}
