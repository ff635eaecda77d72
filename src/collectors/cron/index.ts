import { defineCollector } from '../collector.js';
import { collectJobs } from './jobs.js';
import { metrics } from './metrics.js';
import { collectOutputs } from './outputs.js';
import { collectProgress, collectRuns } from './runs.js';
import { collectEmergencyStop, tickerPart } from './scheduler.js';
import { collectSkills } from './skills.js';

export const cron = defineCollector({
  name: 'cron',
  summary: "Cron jobs, their runs and output, the skills that they name, and the ticker's heartbeat.",
  enabledByDefault: true,
  intervalSeconds: 0,
  metrics,
  collect: {
    jobs: collectJobs,
    runs: collectRuns,
    progress: collectProgress,
    outputs: collectOutputs,
    skills: collectSkills,
    heartbeat: tickerPart('cron_heartbeat_timestamp_seconds', 'ticker_heartbeat'),
    success: tickerPart('cron_last_success_timestamp_seconds', 'ticker_last_success'),
    stop: collectEmergencyStop,
  },
});
