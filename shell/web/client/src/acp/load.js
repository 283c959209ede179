// Loads and compiles the WebAssembly module, in Node, in a page or in a worker.

/** @typedef {string | URL | BufferSource | WebAssembly.Module} WasmSource */

/** @type {Map<string, Promise<WebAssembly.Module>>} */
const modulesByUrl = new Map();

const ADVICE = "Give openAcp the address, path or bytes of offshoot-client/reducer.wasm as the option 'wasm'.";

/**
 * Returns the compiled module. Each address is loaded only once, unless that fails.
 * @param {WasmSource} [source]
 * @returns {Promise<WebAssembly.Module>}
 */
export async function loadModule(source = packagedUrl()) {
  if (source instanceof WebAssembly.Module) return source;
  if (typeof source !== 'string' && !(source instanceof URL)) return WebAssembly.compile(source);
  const url = String(source);
  const module = modulesByUrl.get(url) ?? read(url).then(WebAssembly.compile);
  modulesByUrl.set(url, module);
  try {
    return await module;
  } catch (cause) {
    modulesByUrl.delete(url);
    throw new Error(`Cannot load the reducer from ${url}. ${ADVICE}`, { cause });
  }
}

/** Returns the address of the module in this package. */
function packagedUrl() {
  try {
    // Bundlers recognize this way of naming a file, and copy it.
    const { href } = new URL('../../wasm/reducer.wasm', import.meta.url);
    // The development server of Vite 7 and earlier moves this script to `node_modules/.vite/deps`, but not the file.
    return href.replace('/node_modules/wasm/', '/node_modules/offshoot-client/wasm/');
  } catch (cause) {
    // A bundle that is no ES module has no `import.meta`.
    throw new Error(`Cannot find the reducer in this bundle. ${ADVICE}`, { cause });
  }
}

/**
 * @param {string} url
 * @returns {Promise<BufferSource>}
 */
async function read(url) {
  const isFileUrl = url.startsWith('file:');
  // A page in Electron may also have Node. There, a relative address is a URL and not a path.
  const isPath = !globalThis.location && !/^(https?|data|blob):/.test(url);
  if (globalThis.process?.versions?.node && (isFileUrl || isPath)) {
    // Node cannot fetch a file. The module's name is in a variable, so that bundlers for browsers leave it alone.
    const name = 'node:fs/promises';
    const { readFile } = await import(/* @vite-ignore */ /* webpackIgnore: true */ name);
    return readFile(isFileUrl ? new URL(url) : url);
  }
  const response = await fetch(url);
  if (!response.ok) throw new Error(`HTTP status ${response.status}`);
  return response.arrayBuffer();
}
