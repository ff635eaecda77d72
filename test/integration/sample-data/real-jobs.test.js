import fs from 'node:fs';
import { expect, test } from 'vitest';
import { cronSampler, setClock } from '../../support/cron.js';
import { describeTree, tempFolder } from '../../support/fixtures.js';
import { needSampleData } from '../../support/needs.js';

test.for(['default', 'ops'])("the jobs of a real home's %s profile read as Hermes counts them", (profile, context) => {
  const source = `${needSampleData(context)}/real-home`;
  const expected = JSON.parse(fs.readFileSync(`${source}/expected.json`, 'utf8'));
  const jobs = Object.entries(expected.profiles[profile].cron_jobs).filter(([, job]) => job.state !== 'paused');
  const home = tempFolder();
  fs.cpSync(`${source}/${profile === 'default' ? '' : `profiles/${profile}`}/cron`, `${home}/cron`, {
    recursive: true,
  });
  const before = describeTree(home);

  setClock(1000 * expected.taken_at);
  const { samples, failures, by, get, notes } = cronSampler(home)();

  const runs = samples.filter(({ metric, value }) => metric === 'cron_job_runs' && value > 0);
  expect(runs.map((run) => `${run.job_id} ${run.status} ${run.value}`).sort()).toEqual(
    jobs.flatMap(([id, job]) => Object.entries(job.runs).map((count) => `${id} ${count.join(' ')}`)).sort(),
  );
  const namesWhere = (metric) => jobs.filter(([id]) => by('job_id', metric)[id]).map(([, job]) => job.name);
  expect(namesWhere('cron_job_last_output_timestamp_seconds')).toEqual(
    profile === 'default' ? ['ok-job', 'script-job', 'slow-job'] : ['ops-ok', 'skill-missing'],
  );
  expect(jobs.filter(([id]) => notes.newestOutputs[id] === 'silent').map(([, job]) => job.name)).toEqual([
    profile === 'default' ? 'silent-job' : 'quiet-script',
  ]);
  expect(namesWhere('cron_job_failed')).toEqual(
    jobs.filter(([, job]) => job.last_status !== 'ok').map(([, job]) => job.name),
  );
  expect([namesWhere('cron_job_schedule_broken'), get('cron_jobs_vanished'), failures]).toEqual([[], 0, {}]);
  expect(describeTree(home)).toEqual(before);
});
