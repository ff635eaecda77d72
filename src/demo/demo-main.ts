import fs from 'node:fs';
import { nowSeconds } from '../system/time.js';
import { CENSUS } from './census.js';
import { addChats } from './chats.js';
import { addGateways } from './gateways.js';
import { buildCensusHome, cronJob, profileHome, skillText, writeFiles } from './home.js';
import { addJobs } from './jobs.js';
import { addSpend } from './spend.js';
import { addTroubles } from './troubles.js';
import { Writer } from './writer.js';

/** The entry point of the process that plays Hermes in a demo: it builds the fleet, and keeps it alive. */

const TICK_MS = 2000;
const BUSY_PROFILES = ['oak', 'pine'];
const MAX_LIVE_ROWS = 20_000;

const root = process.argv[2];
if (!root) throw new Error('the exporter starts this process, and names its folder');
process.title = 'hermes-demo';
// The folder is removed even if the exporter is killed outright.
process.on('SIGINT', () => undefined);
process.on('disconnect', () => {
  fs.rmSync(root, { recursive: true, force: true });
  process.exit();
});

buildCensusHome(root);
for (const [position, name] of Object.keys(CENSUS).entries()) {
  const skills = ['disk-watch', 'inbox-digest', 'release-notes', 'web-search'].slice(0, 1 + (position % 4));
  writeFiles(
    profileHome(root, name),
    Object.fromEntries(skills.map((skill) => [`skills/general/${skill}/SKILL.md`, skillText(skill)])),
  );
}

addSpend(root);
addChats(root);
const troubled = addTroubles(root);
addGateways(root);
addJobs(root);
const writers = BUSY_PROFILES.map((name) => new Writer(`${profileHome(root, name)}/state.db`));
// Keeps these connections referenced: garbage collection would close them, and end the faults that they cause.
process.on('exit', () => [...troubled, ...writers].forEach((writer) => writer.close()));

let ticks = 0;
const tick = (): void => {
  ticks++;
  for (const [position, writer] of writers.entries()) {
    writer.append(2 + 2 * ((ticks + position) % 3));
    if (ticks % 15 === 0) writer.compact(30);
    if (4 * ticks > MAX_LIVE_ROWS && ticks % 150 === 0) writer.prune(600);
  }
  for (const name of ['default', ...BUSY_PROFILES]) {
    writeFiles(profileHome(root, name), {
      'cron/ticker_heartbeat': `${nowSeconds()} ${process.pid}`,
      'cron/ticker_last_success': String(nowSeconds()),
      'cron/jobs.json': { jobs: [cronJob('0a1b2c3d4e5f', { skills: ['disk-watch'] })] },
    });
  }
};
tick();
setInterval(tick, TICK_MS);
process.send?.('ready', () => undefined);
