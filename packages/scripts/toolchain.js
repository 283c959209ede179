// Installs the Rust release that compiles the WebAssembly, without changing the machine's default toolchain.

import { existsSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { isInstalled, run, TARGET } from './project.js';

/** The build uses unstable options, which can change with any release. So it names one exactly. */
const RUST_VERSION = '1.96.0';
export const WASM_TARGET = 'wasm32-unknown-unknown';

/**
 * Returns the environment in which `cargo` is that release. It comes from conda-forge if micromamba is installed, since
 * that also has `wasm-opt`, and otherwise from rustup.
 * @returns {NodeJS.ProcessEnv}
 */
export function wasmToolchain() {
  if (isInstalled('micromamba')) return fromCondaForge();
  if (!isInstalled('rustup')) throw new Error('compiling the WebAssembly needs rustup or micromamba');
  const parts = ['--profile=minimal', '--component=rust-src', `--target=${WASM_TARGET}`, '--no-self-update'];
  run('rustup', ['toolchain', 'install', RUST_VERSION, ...parts]);
  return { ...process.env, RUSTUP_TOOLCHAIN: RUST_VERSION };
}

function fromCondaForge() {
  const prefix = join(TARGET, `wasm-toolchain-${RUST_VERSION}`);
  // This file is written last, so an installation that was interrupted is done again.
  const marker = join(prefix, 'installed');
  if (!existsSync(marker)) {
    const rust = ['rust', 'rust-src', `rust-std-${WASM_TARGET}`].map((name) => `${name}=${RUST_VERSION}`);
    console.error(`Installing Rust ${RUST_VERSION} from conda-forge into ${prefix}`);
    run('micromamba', ['create', '--yes', '--quiet', '--prefix', prefix, '--channel=conda-forge', ...rust, 'binaryen']);
    writeFileSync(marker, '');
  }
  const programs = join(prefix, process.platform === 'win32' ? 'Library/bin' : 'bin');
  return { ...process.env, PATH: [programs, process.env.PATH].join(delimiter) };
}
