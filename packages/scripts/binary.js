// Packs the `offshoot` binary for npm: the launcher, and the package with the binary for this machine's platform.

import { copyFileSync, cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BINARY_NAME, PLATFORM, PLATFORMS, packageOf } from '../launcher/platforms.cjs';
import { pack, ROOT, run, TARGET } from './project.js';

const LAUNCHER = join(ROOT, 'packages/launcher');
const STAGING = join(TARGET, 'npm');

/** @param {string} destination */
export function packBinary(destination) {
  if (!PLATFORMS.includes(PLATFORM)) throw new Error(`there is no package for the platform ${PLATFORM}`);
  run('cargo', ['build', '--locked', '--release', '--package=offshoot', `--target-dir=${TARGET}`], { cwd: ROOT });
  const binary = join(TARGET, 'release', BINARY_NAME);
  const [, version] = run(binary, ['--version'], { stdio: 'pipe' }).split(' ');
  const manifest = { ...JSON.parse(readFileSync(join(LAUNCHER, 'package.json'), 'utf8')), version };
  rmSync(STAGING, { recursive: true, force: true });

  const platform = join(STAGING, PLATFORM);
  mkdirSync(platform, { recursive: true });
  copyFileSync(binary, join(platform, BINARY_NAME));
  // The binary contains grammars whose licences must accompany it.
  writeFileSync(join(platform, 'THIRD-PARTY-LICENSES.txt'), `${run(binary, ['licenses'], { stdio: 'pipe' })}\n`);
  const platformManifest = {
    name: packageOf(PLATFORM),
    version,
    description: `The offshoot binary for ${PLATFORM}`,
    license: manifest.license,
    os: [process.platform],
    cpu: [process.arch],
    libc: process.platform === 'linux' ? ['glibc'] : undefined,
    // Yarn would otherwise keep the package in a zip file, from which the binary cannot run.
    preferUnplugged: true,
  };
  packWithManifest(platform, platformManifest, destination);

  const launcher = join(STAGING, 'launcher');
  cpSync(LAUNCHER, launcher, { recursive: true });
  // `npm ci` fails if an optional package exists nowhere, so only those that have been packed are listed.
  const packed = PLATFORMS.filter((name) => existsSync(join(destination, `offshoot-${name}-${version}.tgz`)));
  const optionalDependencies = Object.fromEntries(packed.map((name) => [packageOf(name), version]));
  packWithManifest(launcher, { ...manifest, optionalDependencies }, destination);
}

/**
 * @param {string} folder
 * @param {object} manifest
 * @param {string} destination
 */
function packWithManifest(folder, manifest, destination) {
  writeFileSync(join(folder, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`);
  copyFileSync(join(ROOT, 'LICENSE'), join(folder, 'LICENSE'));
  pack(folder, destination);
}
