import { build } from 'esbuild';

// Node takes several times as long over a hundred small modules as over one large one.
await build({
  entryPoints: ['dist/main.js', 'dist/sampling/child/main.js'],
  outdir: 'dist',
  allowOverwrite: true,
  bundle: true,
  splitting: true,
  minifyWhitespace: true,
  minifySyntax: true,
  format: 'esm',
  platform: 'node',
  chunkNames: 'chunks/[hash]',
  // These are seldom loaded.
  external: ['undici', 'plist', 'yaml', 'markdown-it'],
  // For the libraries that are CommonJS.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
  logLevel: 'warning',
});
