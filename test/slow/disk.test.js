import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { makeHome, only, run, serve, tempFolder } from '../support/fixtures.js';
import { startPrometheus } from '../support/monitoring.js';
import { needPrograms, needRoot } from '../support/needs.js';
import { serveTraced } from '../support/strace.js';

test('the walk opens folders only, and none that a link leads to', async (context) => {
  needPrograms(context, 'strace');
  const outside = makeHome({ default: { 'big/file': 'x' } }).root;
  const home = makeHome({
    default: { store: { messages: 10 }, '.env': 'KEY=1', 'auth.json': '{}', 'logs/a.log': 'x' },
  });
  fs.symlinkSync(outside, `${home.root}/sessions`);
  const server = await serveTraced(home, only('disk'));
  await expect.poll(async () => (await server.scrape()).all('home_part_bytes')).toHaveLength(9);

  const opens = server.calls().flatMap(({ text }) => (text.startsWith('open') ? text : []));
  const inHome = opens.filter((text) => text.includes(home.root));
  expect(inHome).toContainEqual(expect.stringContaining(`${home.root}/logs"`));
  expect(inHome.filter((text) => !text.includes('O_DIRECTORY'))).toEqual([]);
  expect(opens.filter((text) => text.includes(outside))).toEqual([]);
});

/** Two roots of two profiles each on a real disk of 64 MiB, which only the exporter sees. `work/ada` has the log. */
function onSmallDisk(context, { logMiB, then = '' }) {
  needRoot(context);
  needPrograms(context, 'unshare', 'setpriv');
  context.skip(spawnSync('unshare', ['--mount', 'true']).status !== 0, 'needs a mount namespace');
  const store = { messages: 10 };
  const [source, disk] = [
    makeHome({ default: { store }, ada: { store, 'logs/mcp-stderr.log': '' } }).root,
    tempFolder(),
  ];
  const script = `mount -t tmpfs -o size=64m none "$0"; cp -r "$1" "$0/home"; cp -r "$1" "$0/my work"; shift
    head -c ${logMiB}M /dev/zero > "$0/my work/profiles/ada/logs/mcp-stderr.log"; ${then}
    exec setpriv --bounding-set=-dac_override,-dac_read_search "$@"`;
  const flags = ['--hermes.home', `${disk}/home`, '--hermes.home', `work=${disk}/my work`, ...only('disk', 'files')];
  const options = { wrapper: ['unshare', '--mount', 'sh', '-ec', script, disk, source] };
  const report = async (...args) => JSON.parse((await run(['report', '--json', ...flags, ...args], options)).stdout);
  return { disk, report, serve: () => serve(flags, options) };
}

test('a full disk under two roots gives one finding and one page, which name the log', async (context) => {
  needPrograms(context, 'prometheus');
  const { disk, report, serve } = onSmallDisk(context, { logMiB: 62 });
  const words = new RegExp(
    `The disk has [\\d.]+ ?[KkM]iB free of 64[.0 ]*MiB\\. Hermes's largest part there is logs, with 62[.0 ]*MiB, in the profile ada of ${disk}/my work\\. Next: Find the largest logs with .du -ah ${disk}/my. work/profiles/ada/logs `,
  );

  const { findings } = await report();
  expect(findings).toMatchObject([{ alert: 'HermesDiskNearlyFull', severity: 'page', root: null, profile: null }]);
  expect(`${findings[0].summary} Next: ${findings[0].next_step}`).toMatch(words);

  const prometheus = await startPrometheus({ hosts: { a: await serve() } });
  const descriptions = async () =>
    (await prometheus.api('alerts')).alerts
      .filter(({ labels }) => labels.alertname === 'HermesDiskNearlyFull')
      .map(({ annotations }) => annotations.description);
  await expect.poll(descriptions).toEqual([expect.stringMatching(/is nearly full\. Free: [\d.]+[kM]iB\. Next: /)]);
  expect(await prometheus.ruleErrors()).toEqual([]);
});

test('a small disk with room, and a folder that cannot be read, raise nothing', async (context) => {
  const { report, serve } = onSmallDisk(context, { logMiB: 55, then: 'mkdir -pm 0 "$0/home/sandboxes/closed"' });
  expect((await report()).findings).toEqual([]);

  const server = await serve();
  await expect.poll(async () => (await server.scrape()).all('home_part_bytes')).toHaveLength(4 * 9 - 1);
  const metrics = await server.scrape();
  expect(metrics.get('home_part_bytes', { root: 'home', profile: 'default', part: 'other' })).toBeUndefined();
  expect(metrics.failures).toEqual([]);
});

test("retired profiles raise nothing for their disk, and a command is aimed at the largest part's root", async (context) => {
  const { disk, report } = onSmallDisk(context, {
    logMiB: 62,
    then: 'cd "$0/my work/profiles/ada"; mv logs checkpoints',
  });
  const retiring = async (...names) => {
    const file = `${tempFolder()}/exporter.yml`;
    fs.writeFileSync(
      file,
      JSON.stringify({ profiles: Object.fromEntries(names.map((name) => [name, { retired: true }])) }),
    );
    return (await report('--config.file', file)).findings.map((finding) => finding.next_step);
  };
  expect(await retiring('ada')).toEqual([
    expect.stringContaining(`\`HERMES_HOME=${disk}/my\\ work hermes -p ada checkpoints prune\``),
  ]);
  expect(await retiring('ada', 'default')).toEqual([]);
});
