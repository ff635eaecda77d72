import fs from 'node:fs';
import { expect, test } from 'vitest';
import { startTimeOf } from '../../../src/platform/processes.js';
import { nameOf } from '../../support/chats.js';
import { makeHome, run } from '../../support/fixtures.js';
import { needPrograms, needSampleData } from '../../support/needs.js';

/** A drain leaves no trace of the messages that it turns away, and the leaked lock left one of only two. A job's failures count too. */
const TRACED = { drain: 'none', userstop: 'lock 2', cron401: 'auth 3' };
const HEALTHY = ['healthy', 'toolfail', 'stopmodel', 'blip429', 'recovered', 'toolhang'];
const PAGED = ['auth401', 'quota429', 'userstop'];

/** Reports on these homes as they stood at this time. */
async function auditOf(folder, names, takenAt) {
  const home = makeHome({});
  for (const name of names) {
    fs.cpSync(`${folder}/${name}`, home.path(name), { recursive: true });
    // Each gateway was alive, so this process stands in for it.
    for (const file of ['gateway_state.json', 'state/gateway.heartbeat', 'state/gateway.lifecycle.json']) {
      const revive = (key, value) =>
        key.endsWith('pid')
          ? process.pid
          : key.endsWith('start_time') && value < 1e9
            ? startTimeOf(process.pid)
            : value;
      home.add(name, { [file]: JSON.parse(fs.readFileSync(home.path(name, file), 'utf8'), revive) });
    }
  }
  const wrapper = ['faketime', '-f', String(Math.round(takenAt - Date.now() / 1000)).replace(/^\d/, '+$&')];
  return JSON.parse((await run(['report', '--json', ...home.flags], { wrapper, env: { TZ: 'UTC' } })).stdout);
}

test.for([
  ['own-page', 'page MessagesUnanswered auth'],
  ['cron-briefs'],
  ['three-stops'],
  ['model-404', 'page MessagesUnanswered not_found'],
  ['model-hang', 'page TurnStuck'],
  ['bad-yaml', 'warning ConfigInvalid'],
])('the rows and lines of a real Hermes do not mislead: %s', async ([name, ...expected], context) => {
  needPrograms(context, 'faketime');
  const folder = `${needSampleData(context)}/real-chats`;
  const { homes } = JSON.parse(fs.readFileSync(`${folder}/expected.json`, 'utf8'));
  const { findings } = await auditOf(folder, [name], homes[name].taken_at);
  const told = findings.filter(({ severity, explained_by }) => severity !== 'info' && !explained_by);
  expect(told.map(nameOf)).toEqual(expected);
});

test('the turns of a real Hermes are counted as they went, and only its outages page', async (context) => {
  needPrograms(context, 'faketime');
  const folder = `${needSampleData(context)}/real-failures`;
  const { homes, taken_at } = JSON.parse(fs.readFileSync(`${folder}/expected.json`, 'utf8'));
  const audit = await auditOf(folder, Object.keys(homes), taken_at);

  for (const [name, { answered, failed_turns: failures }] of Object.entries(homes)) {
    const row = audit.profiles.find(({ profile }) => profile === name);
    const traced = Object.entries(failures).map((pair) => pair.join(' '));
    expect([row.answered_turns, row.provider_failures], name).toEqual([
      answered,
      TRACED[name] ?? (traced.join() || 'none'),
    ]);
  }
  const troubled = (severities) =>
    audit.findings.filter(({ severity }) => severities.includes(severity)).map(({ profile }) => profile);
  expect(troubled(['page']).sort()).toEqual(PAGED);
  expect(troubled(['page', 'warning']).filter((name) => HEALTHY.includes(name))).toEqual([]);
});
