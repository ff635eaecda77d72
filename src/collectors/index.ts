import type { Collector } from './collector.js';
import { config } from './config.js';
import { cron } from './cron.js';
import { files } from './files.js';
import { gateway } from './gateway.js';
import { holders } from './holders.js';
import { integrity } from './integrity.js';
import { memory } from './memory.js';
import { openclaw } from './openclaw.js';
import { pages } from './pages.js';
import { skills } from './skills.js';
import { store } from './store.js';
import { upstream } from './upstream.js';
import { version } from './version.js';

/** Flags, docs and the sampler all derive from this list. Work starts in this order. */
export const COLLECTORS: Collector[] = [
  store,
  files,
  memory,
  version,
  config,
  cron,
  gateway,
  holders,
  skills,
  openclaw,
  upstream,
  pages,
  integrity,
];
