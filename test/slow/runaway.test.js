import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { makeHome, now, only } from '../support/fixtures.js';
import { startPrometheus } from '../support/monitoring.js';
import { needPrograms } from '../support/needs.js';
import { storeWith } from '../support/usage.js';

/** The rate's window of half an hour becomes 8 s. The thresholds are the shipped ones. */
const SECONDS_PER_HOUR = 16;
const adapt = (rules) =>
  rules
    .replaceAll('[30m]', '[8s]')
    .replaceAll('offset 2h', 'offset 10s')
    .replaceAll('offset 3h', 'offset 20s')
    .replaceAll('for: 1h', 'for: 6s');

const RETRY_LOOP = 18_700_000 / 5;

test('a retry loop on an unpriced model raises the runaway warning, and a steady writer that spends more does not', async (context) => {
  needPrograms(context, 'prometheus');
  const chat = { session: 'chat', source: 'telegram', model: 'local/llama' };
  const tokensPerHour = { looping: 100_000, steady: 5_000_000 };
  const home = makeHome({ looping: { 'SOUL.md': '' }, steady: { 'SOUL.md': '' } });
  const writers = {};
  for (const profile of Object.keys(tokensPerHour)) {
    storeWith(home.store(profile), [{ ...chat, input: 40_000_000, at: now() - 50 * 86_400 }]);
    writers[profile] = await home.writer(profile);
  }
  const server = await home.serve([...only('usage'), '--sample.interval', '1s']);

  let isWriting = true;
  const writing = (async () => {
    for (let writtenUntil = now(); isWriting; await sleep(200)) {
      const hours = (now() - writtenUntil) / SECONDS_PER_HOUR;
      writtenUntil = now();
      for (const [profile, rate] of Object.entries(tokensPerHour))
        await writers[profile].spend({ ...chat, input: Math.round(rate * hours) });
    }
  })();
  onTestFinished(() => ((isWriting = false), writing));

  const prometheus = await startPrometheus({ hosts: { host: server }, adapt });
  const profilesIn = async (query) => (await prometheus.query(query)).map(({ profile }) => profile).sort();
  const everFired = () => profilesIn('last_over_time(ALERTS{alertname="HermesTokenRunaway", alertstate="firing"}[1h])');
  await expect.poll(() => profilesIn('profile:hermes_fleet_tokens:per_hour_when_busy')).toEqual(['looping', 'steady']);
  expect(await everFired()).toEqual([]);

  tokensPerHour.looping = RETRY_LOOP;
  await expect.poll(everFired).toEqual(['looping']);

  const { alerts } = await prometheus.api('alerts');
  const { annotations } = alerts.find(
    ({ labels }) => labels.alertname === 'HermesTokenRunaway' && labels.profile === 'looping',
  );
  expect(annotations.description).toMatch(/It is using \d{7} tokens an hour/);
  expect(await profilesIn('profile:hermes_fleet_tokens:per_hour > 2500000')).toEqual(['looping', 'steady']);
  expect(await prometheus.ruleErrors()).toEqual([]);
});
