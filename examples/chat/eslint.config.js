// The usual lint rules for TypeScript and React.

import js from '@eslint/js';
import reactHooks from 'eslint-plugin-react-hooks';
import globals from 'globals';
import typescript from 'typescript-eslint';

export default [
  { ignores: ['dist'] },
  js.configs.recommended,
  ...typescript.configs.recommended,
  { files: ['src/**'], ...reactHooks.configs.flat.recommended },
  { files: ['relay/**'], languageOptions: { globals: globals.node } },
];
