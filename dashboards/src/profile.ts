import { buildDashboard } from './frame.js';
import { UIDS } from './links.js';
import { alertsTable } from './sections/alerts.js';
import { collectors } from './sections/collectors.js';
import { answers } from './sections/answers.js';
import { disk } from './sections/disk.js';
import { gateway } from './sections/gateway.js';
import { headline } from './sections/headline.js';
import { jobs } from './sections/jobs.js';
import { profilesTable } from './sections/profiles.js';
import { search } from './sections/search.js';
import { setup } from './sections/setup.js';
import { spend } from './sections/spend.js';
import { store } from './sections/store.js';

export const profile = buildDashboard({
  uid: UIDS.profile,
  title: 'Hermes / Profile',
  description: "One profile in detail, and the exporter's own health.",
  // Every root has this one.
  profile: 'default',
  linksTo: { uid: UIDS.fleet, title: 'The fleet' },
  top: [headline(), [4, profilesTable()], [6, alertsTable()]],
  sections: [answers(), gateway, jobs, store, search, spend('model'), disk(4), setup, collectors],
});
