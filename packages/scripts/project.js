// The project's folders, and the helpers with which the build runs other programs.

/** @import { SpawnSyncOptions } from 'node:child_process' */
import { spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const CLIENT = join(ROOT, 'shell/web/client');
export const TARGET = resolve(process.env.CARGO_TARGET_DIR ?? join(ROOT, 'target'));

/**
 * Runs a program with its output on the terminal, and throws if it fails.
 * @param {string} program
 * @param {string[]} args
 * @param {SpawnSyncOptions} [options]
 */
export function run(program, args, options) {
  const { error, status, stdout } = spawnSync(program, args, { stdio: 'inherit', ...options });
  if (error || status !== 0) throw new Error(`${program} ${args.join(' ')} failed: ${error?.message ?? status}`);
  return String(stdout ?? '').trim();
}

/**
 * @param {string} program
 * @param {NodeJS.ProcessEnv} [env]
 */
export function isInstalled(program, env) {
  return spawnSync(program, ['--version'], { env }).status === 0;
}

/**
 * Packs the package in `folder` into a file in `destination`, and prints the file's name.
 * @param {string} folder
 * @param {string} destination
 */
export function pack(folder, destination) {
  mkdirSync(destination, { recursive: true });
  // On Windows npm is a script that needs a shell. Passing the path in the environment avoids having to quote it.
  const env = { ...process.env, npm_config_pack_destination: resolve(destination) };
  run('npm', ['pack', '--silent'], { cwd: folder, env, shell: process.platform === 'win32' });
}
