// Copies markdown-it and its licences into the client's `vendor` folder, which is not committed. The client imports it
// from there, because a page without a bundler could not resolve the name of a package.

import { existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLIENT, ROOT, run } from './project.js';

const PACKAGES = join(ROOT, 'packages');
const MODULES = join(PACKAGES, 'node_modules');
const VENDOR = join(CLIENT, 'vendor');

/** @param {string[]} segments */
const read = (...segments) => readFileSync(join(...segments), 'utf8');

/** @param {string} folder */
const manifestOf = (folder) => JSON.parse(read(folder, 'package.json'));

/** Does nothing if the pinned version is already there. */
export function copyParser() {
  const heading = `markdown-it ${manifestOf(PACKAGES).dependencies['markdown-it']}, with the packages that it includes\n`;
  const licences = join(VENDOR, 'markdown-it.LICENSE.txt');
  if (existsSync(licences) && read(licences).startsWith(heading)) return;
  // `npm pack` runs this script, and passes on its own settings, which must not apply to this installation.
  const args = ['ci', '--silent', '--ignore-scripts', '--no-dry-run', '--no-global', '--no-json'];
  run('npm', args, { cwd: PACKAGES, shell: process.platform === 'win32' });

  const parser = join(MODULES, 'markdown-it');
  const script = read(parser, 'dist/browser/markdown-it.esm.min.mjs');
  writeFileSync(join(VENDOR, 'markdown-it.js'), script.replace(/^\/\/# sourceMappingURL=.*/m, ''));
  // Only markdown-it's command uses argparse, so that is not in the script.
  const included = Object.keys(manifestOf(parser).dependencies).filter((name) => name !== 'argparse');
  // This file appears last, so a copy that was interrupted is made again.
  writeFileSync(`${licences}.new`, [heading, ...['markdown-it', ...included].map(licenceOf)].join('\n'));
  renameSync(`${licences}.new`, licences);
}

/** @param {string} name */
function licenceOf(name) {
  const file = readdirSync(join(MODULES, name)).find((each) => /^licen[sc]e/i.test(each));
  if (!file) throw new Error(`the package ${name} has no licence file`);
  return `== ${name} ==\n\n${read(MODULES, name, file)}`;
}
