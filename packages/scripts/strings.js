// Writes the client's `strings.js` from the SDK's locale files, or prints it if the first argument is `--print`.

import { readFileSync, writeFileSync } from 'node:fs';

/** The terminal's strings are left out, because no page shows them. */
const FILES = ['core.json', 'web.json'];

/**
 * @param {string} name
 * @param {string} language
 */
function declaration(name, language) {
  const texts = FILES.map((file) =>
    readFileSync(new URL(`../../sdk/locales/${language}/${file}`, import.meta.url), 'utf8'),
  );
  const strings = Object.assign({}, ...texts.map((text) => JSON.parse(text)));
  return `\n/** @type {Catalog} */\nexport const ${name} = ${JSON.stringify({ language, strings }, null, 2)};\n`;
}

const source = `// Generated from sdk/locales by packages/scripts/strings.js. Do not edit.

/** @import { Catalog } from '../types/model.js' */
${declaration('ENGLISH', 'en')}${declaration('CHINESE', 'zh-CN')}`;

if (process.argv[2] === '--print') process.stdout.write(source);
else writeFileSync(new URL('../../shell/web/client/src/strings.js', import.meta.url), source);
