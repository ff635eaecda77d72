import type { always } from './always.js';
import { answers } from './answers.js';
import type { Collector } from './collector.js';
import { config } from './config.js';
import { cron } from './cron.js';
import { days } from './days.js';
import { disk } from './disk.js';
import { files } from './files.js';
import { gateway } from './gateway.js';
import { holders } from './holders.js';
import { integrity } from './integrity.js';
import { kanban } from './kanban.js';
import { memory } from './memory.js';
import { openclaw } from './openclaw.js';
import { pages } from './pages.js';
import { services } from './services.js';
import { skills } from './skills.js';
import { store } from './store.js';
import { openclawRelease, upstream } from './upstream.js';
import { usage } from './usage.js';
import { version } from './version.js';

const LIST = [
  store,
  files,
  memory,
  version,
  config,
  cron,
  gateway,
  usage,
  answers,
  days,
  kanban,
  services,
  holders,
  skills,
  disk,
  openclaw,
  upstream,
  openclawRelease,
  pages,
  integrity,
];

/** Flags, docs and the sampler all derive from this list. Work starts in this order. */
export const COLLECTORS: Collector[] = LIST;

type Always = typeof always;
export type MetricName =
  NonNullable<(typeof LIST)[number]['metricName']> | { [Scope in keyof Always]: keyof Always[Scope] }[keyof Always];
