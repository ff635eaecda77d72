export { MAX_JOBS, readJobs } from './cron/jobs.js';
