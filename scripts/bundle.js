import { build } from 'esbuild';

// Node takes several times as long over a hundred small modules as over one large one.
const common = {
  allowOverwrite: true,
  bundle: true,
  minifyWhitespace: true,
  minifySyntax: true,
  platform: 'node',
  // These are seldom loaded.
  external: ['undici', 'plist', 'yaml', 'markdown-it'],
  logLevel: 'warning',
};

// A command loads its own chunks as it starts, and none later: an upgrade in place deletes them.
await build({
  ...common,
  entryPoints: ['dist/main.js'],
  outdir: 'dist',
  splitting: true,
  format: 'esm',
  chunkNames: 'chunks/[hash]',
  // For the libraries that are CommonJS.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
});

// A sampling child gets this script on its input, and as its argument the path from which to find packages.
await build({
  ...common,
  entryPoints: ['dist/sampling/child.js'],
  outfile: 'dist/sampler.js',
  format: 'iife',
  supported: { 'dynamic-import': false },
  define: { 'import.meta.url': 'ownPath' },
  banner: {
    js: "'use strict'; const ownPath = process.argv[2]; require = require('node:module').createRequire(ownPath);",
  },
});
