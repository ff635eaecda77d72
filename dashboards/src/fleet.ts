import { buildDashboard } from './frame.js';
import { UIDS } from './links.js';
import { alertsTable } from './sections/alerts.js';
import { answers } from './sections/answers.js';
import { disk } from './sections/disk.js';
import { headline } from './sections/headline.js';
import { hosts } from './sections/hosts.js';
import { profilesTable } from './sections/profiles.js';
import { spend } from './sections/spend.js';
import { trends } from './sections/trends.js';

export const fleet = buildDashboard({
  uid: UIDS.fleet,
  title: 'Hermes / Fleet',
  description: 'What needs attention, across every host and profile.',
  linksTo: { uid: UIDS.profile, title: 'One profile' },
  top: [headline(), [8, alertsTable()], [12, profilesTable()]],
  sections: [answers(), hosts, spend('profile'), disk(10), trends],
});
