import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.js'],
    env: { SQLITE_USE_URI: '1' },
    // These only end a hung test. Speed is the benchmark's business.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 60_000, interval: 100 } },
    server: { deps: { external: [/\/dist\//] } },
  },
});
