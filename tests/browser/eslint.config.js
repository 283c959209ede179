// The lint rules for the web client, the web shell and their tests. APIs that parse HTML are forbidden, because
// transcript text is untrusted.

import js from '@eslint/js';
import globals from 'globals';

const parsesHtml = ['innerHTML', 'outerHTML', 'insertAdjacentHTML', 'setHTMLUnsafe', 'srcdoc'];

export default [
  { ignores: ['shell/web/client/wasm', 'shell/web/client/vendor', 'packages/wasm'] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: ['error', 'smart'],
      'no-eval': 'error',
      'no-restricted-properties': [
        'error',
        ...parsesHtml.map((property) => ({ property, message: 'Text stays text.' })),
      ],
      'no-unused-vars': ['error', { argsIgnorePattern: '^_' }],
      'prefer-const': 'error',
    },
  },
  {
    files: [
      'acp-bridge/**',
      'bench/**',
      'tests/**',
      'schemas/*.js',
      'examples/web/serve.js',
      'packages/**',
      'packages/build',
    ],
    languageOptions: { globals: globals.node },
  },
];
