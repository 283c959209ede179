// The entry point of `offshoot-client/sidecar`, for Node and Electron's main process. It starts `offshoot serve` as a
// child process, which reads the sessions on disk.

/** @import { Client } from './client.js' */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { createInterface } from 'node:readline';
import { builtInCatalog } from './catalog.js';
import { connect } from './client.js';

/**
 * @typedef {object} SidecarOptions
 * @property {string} [binary] The program to run. The default is the one that the `offshoot` package has installed.
 * @property {string[]} [allowOrigins] The origins of the pages that will use `url`, such as `app://main`.
 * @property {string} [lang] The language of labels, such as `zh-CN`. One that is not built in gets English.
 * @property {Record<string, string | undefined>} [env] The environment. The default is that of this process.
 * @property {boolean} [demo] Serves sample sessions instead of the user's.
 */

/**
 * @typedef {object} Sidecar
 * @property {Client} client
 * @property {string} url The address with its token, for `connect` in a page.
 * @property {() => Promise<void>} close Stops the process, and waits for its end.
 */

/** How much of the process's last error output is kept, to explain a failed start. */
const MAX_ERROR_LENGTH = 4000;

/**
 * Starts the host on a free port and connects to it. The host ends with this process, even after a crash, because its
 * standard input then closes.
 * @param {SidecarOptions} [options]
 * @returns {Promise<Sidecar>}
 */
export async function startSidecar({ binary = installedBinary(), allowOrigins = [], lang, env, demo } = {}) {
  const flags = ['--port=0', '--exit-with-stdin', ...allowOrigins.map((origin) => `--allow-origin=${origin}`)];
  if (lang) flags.push(`--lang=${builtInCatalog(lang).language}`);
  const child = spawn(binary, [demo ? 'demo' : 'serve', ...flags], { env, windowsHide: true });
  await once(child, 'spawn');
  let errors = '';
  child.stderr.setEncoding('utf8').on('data', (text) => (errors = (errors + text).slice(-MAX_ERROR_LENGTH)));
  const exited = once(child, 'close');
  const [url] = await Promise.race([once(createInterface(child.stdout), 'line'), exited]);
  if (typeof url !== 'string') throw new Error(`${binary} did not start: ${errors.trim() || `exit status ${url}`}`);
  const close = async () => {
    child.stdin.destroy();
    await exited;
  };
  return { client: connect({ url }), url, close };
}

/** @returns {string} */
function installedBinary() {
  let require;
  try {
    require = createRequire(import.meta.url);
    require.resolve('offshoot');
  } catch (cause) {
    const advice = "Install the package 'offshoot'. In a bundled app, give startSidecar the option 'binary'.";
    throw new Error(`Cannot find the binary. ${advice}`, { cause });
  }
  return require('offshoot').binaryPath();
}
