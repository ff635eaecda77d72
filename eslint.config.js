import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

const forbid = (files, group, message) => ({
  files,
  rules: { 'no-restricted-imports': ['error', { patterns: [{ group, message }] }] },
});
const upperLayers = [
  '**/collectors/*',
  '**/sampling/*',
  '**/exposition/*',
  '**/checks/**',
  '**/audit/*',
  '**/view/*',
  '**/web/*',
  '**/cli/*',
];

export default defineConfig(
  { ignores: ['dist'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['**/*.ts'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { project: 'tsconfig.tools.json' } },
    rules: {
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      '@typescript-eslint/no-confusing-void-expression': 'off',
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
    },
  },
  { files: ['src/web/assets/*.js'], languageOptions: { sourceType: 'script', globals: globals.browser } },
  // The SDK deprecates the classic dashboard model, which is the one that every Grafana can import.
  { files: ['dashboards/src/frame.ts'], rules: { '@typescript-eslint/no-deprecated': 'off' } },
  forbid(
    ['src/checks/catalogue/**'],
    ['**/judge/*', '**/policy/*'],
    'Checks are data, and know nothing of who reads them.',
  ),
  forbid(['src/hermes/**'], upperLayers, "hermes/ says what Hermes's files mean, and knows no metrics."),
  forbid(
    ['src/sqlite/**', 'src/system/**', 'src/history/**'],
    ['**/hermes/*', ...upperLayers],
    'This layer knows nothing of Hermes.',
  ),
);
