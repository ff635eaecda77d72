import { isPerProfile, THRESHOLDS } from '../src/checks/catalogue/index.js';
import type { Threshold } from '../src/checks/catalogue/language/expression.js';
import { formatThreshold } from '../src/view/runbook.js';

function row(threshold: Threshold): string {
  const { name, help } = threshold;
  const scope = isPerProfile(name) ? '' : ' *fleet*';
  return `| \`${name}\`${scope} | ${formatThreshold(threshold, threshold.default)} | ${help} |`;
}

export function policyPage(): string {
  return `# The policy: thresholds and accepted alerts

<!-- Made by "npm run generate" from scripts/policy-page.ts and src/checks/catalogue. Edit those. -->

Three keys of the [config file](settings.md) say what is normal for your fleet. The report, the status page, the alert rules
and the dashboards all follow them, so each host may have its own. A running exporter follows a change at the next sample,
and keeps the last good policy while the file is broken.

\`\`\`yaml
thresholds:                      # for every profile
  memory-percent: 85%
profiles:
  ada:
    thresholds: { store-large: 2GiB, store-critical: 3GiB }
  old-bot:
    retired: true                # still measured, and raises nothing
accept:
  - alert: HermesWalPinned       # with no profile, for all of them
    reason: stalled and oversized WALs still page
  - alert: HermesTrigramCoverageLow
    profile: default
    cause: by_design
    reason: word search is enough for cron sessions
    until: 2027-03-01
\`\`\`

\`hermes-fleet-exporter explain\` checks the file, and lists what is in force.
An unknown threshold, alert or key stops start-up, with the nearest known name. A profile that is not on disk is only
mentioned, in the log and the report, so one file can serve several hosts.

## Profiles

With several roots, \`ada\` means that profile in each of them, and \`work/ada\` the one in the root \`work\`. The most specific
value wins: \`work/ada\`, then \`ada\`, then the top-level \`thresholds\`, then the default.

## Accepting an alert

An accepted alert does not fire. The report and the status page list it apart, and it does not count towards the verdict.
This adds an entry to the file, and keeps its comments:

\`\`\`sh
hermes-fleet-exporter accept HermesWalPinned --profile ada --until 2027-03-01 --reason 'it is at rest'
hermes-fleet-exporter accept all --until 2h            # planned work; --until also takes 18:30
hermes-fleet-exporter accept                           # list what is accepted
hermes-fleet-exporter accept HermesWalPinned --remove
\`\`\`

The command refuses a date that is past and a profile that it cannot find. Accepting again keeps the reason and the date.

| Key | Meaning |
|---|---|
| \`alert\` | Its name, or \`all\`, which needs an \`until\`. Only \`HermesExporterDown\` cannot be accepted, since no exporter is then there to say so |
| \`profile\` | A name, \`ROOT/NAME\`, or a list of them. Without it, every profile |
| Any other label of the alert | Narrows it: \`root\`, \`severity\`, \`level\`, \`cause\`, \`index\`, \`job_id\`, \`collector\` and so on |
| \`reason\` | Your note, which the report shows. It does not match the \`reason\` label of a failure |
| \`until\` | The last day, in the host's time: \`2027-03-01\` or \`1 March 2027\`. Or a moment: \`2027-03-01 18:30\`. After it the alert is raised again |

Accepting an alert also accepts those that it [holds back](alerting.md#one-cause-one-page), for as long as the exporter finds
it to hold. A collector whose failure is accepted is still listed as not seen, so the verdict stays \`unknown\`; turn the
collector off instead.

## Thresholds

| Kind | Write |
|---|---|
| Size | \`2GiB\`, \`2 GB\` or \`500mb\`. A GB is 1,000,000,000 bytes, a GiB is 1,073,741,824, and a bare number is bytes |
| Share | \`90%\` or \`0.9\`. \`memory-percent\` takes \`90%\` or \`90\` |
| Duration | \`90s\`, \`36h\`, \`7d\` or \`1h30m\` |
| Money | US dollars: \`40\` or \`$12.50\` |

One marked *fleet* is not about a single profile, and goes only under the top-level \`thresholds\`. How long a finding must last
before anyone is told is part of its check, and is no threshold. Each [runbook](runbooks.md) names those that it uses.

| Threshold | Default | Meaning |
|---|---|---|
${[...THRESHOLDS.values()].map(row).join('\n')}
`;
}
