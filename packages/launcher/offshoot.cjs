#!/usr/bin/env node
// The `offshoot` command of the npm package. It runs the binary, passes signals on to it, and ends as it does.

const { spawn } = require('node:child_process');
const { constants } = require('node:os');
const { binaryPath } = require('./index.cjs');

/** @type {NodeJS.Signals[]} */
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/** @param {unknown} error */
function fail(error) {
  console.error(`offshoot: ${error instanceof Error ? error.message : error}`);
  process.exit(1);
}

try {
  const child = spawn(binaryPath(), process.argv.slice(2), { stdio: 'inherit' });
  for (const signal of SIGNALS) {
    // On Windows, Ctrl-C reaches the binary by itself, and `kill` would end it before it has cleaned up.
    process.on(signal, () => process.platform !== 'win32' && child.kill(signal));
  }
  child.on('error', fail);
  child.on('exit', (status, signal) => process.exit(signal ? 128 + constants.signals[signal] : status));
} catch (error) {
  fail(error);
}
