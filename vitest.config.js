import { defineConfig } from 'vitest/config';

const MONITORING = ['test/slow/{dashboards,deploying,outages,paging,policy,standing-back,status-page,trust}.test.js'];

const suite = (name, test) => ({ extends: true, test: { name, include: [`test/${name}/**/*.test.js`], ...test } });

export default defineConfig({
  test: {
    env: { SQLITE_USE_URI: '1', XDG_CONFIG_HOME: '/nonexistent' },
    // These only end a hung test. Speed is the benchmark's business.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 60_000, interval: 100 } },
    // Most tests wait on other processes, so every core can take a file.
    maxWorkers: '100%',
    // Files that share a worker load the source once.
    isolate: false,
    projects: [
      suite('unit'),
      suite('integration'),
      suite('slow', { exclude: MONITORING }),
      // In these a minute passes in a second, so they wait until the tests that fill the cores are over.
      // A stand-in for Hermes's maintenance would also stop the exporters that run as other users.
      suite('monitoring', {
        include: MONITORING,
        sequence: { groupOrder: 1 },
        // A server judges once in each real minute.
        testTimeout: 360_000,
        expect: { poll: { timeout: 120_000 } },
      }),
    ],
  },
});
