// Finds the binary that npm has installed for this platform.

const { BINARY_NAME, PLATFORM, packageOf } = require('./platforms.cjs');

/**
 * Returns the path of the `offshoot` binary. Throws if its package is not installed.
 * @returns {string}
 */
function binaryPath() {
  try {
    // A program cannot run from inside an Electron archive. Electron's packagers put it in a folder beside that.
    return require.resolve(`${packageOf(PLATFORM)}/${BINARY_NAME}`).replace(/\.asar(?=[\\/])/, '.asar.unpacked');
  } catch (cause) {
    const advice = 'Install it beside this package, or build Offshoot with Cargo.';
    throw new Error(`the package ${packageOf(PLATFORM)} with the binary is missing. ${advice}`, { cause });
  }
}

module.exports = { binaryPath };
