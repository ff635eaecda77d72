import { readConfig } from '../../hermes/config.js';
import { readJobs } from '../../hermes/cron/jobs.js';
import { judgeSkillReferences, type Verdict } from '../../hermes/skills/references.js';
import { readSkillSettings } from '../../hermes/skills/settings.js';
import type { CronContext } from './metrics.js';

const MAX_LIST_LENGTH = 200;

export function collectSkills({ profile: { home }, target, emit }: CronContext): void {
  const jobs = readJobs(home).filter((job) => job.isEnabled);
  const verdicts = jobs.some((job) => job.skills.length > 0)
    ? judgeSkillReferences(jobs, readSkillSettings(home, readConfig(home, target.managedConfig)))
    : undefined;
  for (const job of jobs) {
    const id = { job_id: job.id };
    const named = (wanted: Verdict): string[] =>
      [...(verdicts?.get(job) ?? [])].flatMap(([skill, verdict]) => (verdict === wanted ? skill : []));
    const [skipped, undecided] = [named('skipped'), named('undecided')];
    if (skipped.length > 0 || undecided.length === 0) emit('cron_job_missing_skills', skipped.length, id);
    if (skipped.length > 0) emit('cron_job_missing_skills_info', 1, { ...id, skills: shorten(skipped.join(', ')) });
    if (undecided.length > 0) emit('cron_job_undecided_skills', undecided.length, id);
  }
}

function shorten(list: string): string {
  return list.length > MAX_LIST_LENGTH ? `${list.slice(0, MAX_LIST_LENGTH)}…` : list;
}
