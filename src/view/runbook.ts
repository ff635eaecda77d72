import type { RootState } from '../sampling/snapshot.js';
import { shellWord } from '../system/text.js';
import { NAME } from '../version.js';
import { thresholdsOf, wordingOf, type Check, type Level } from '../checks/catalogue/language/check.js';
import { INHIBITIONS } from '../checks/catalogue/explanations.js';
import type { Threshold } from '../checks/catalogue/language/expression.js';
import { joinName, thresholdFor, type Acceptance, type Policy } from '../checks/policy/policy.js';
import { hermesCommand, reportCommand } from '../checks/judge/sentences.js';
import { UNITS } from '../system/units.js';
import { ONLY_IN_PROMETHEUS } from '../checks/catalogue/language/operands.js';
import { render, type Part, type Words } from '../checks/catalogue/language/words.js';
import { VERDICTS } from './words.js';

export const RUNBOOK_INTRO = `## Before you touch a store

- **Confirm with \`hermes-fleet-exporter report\`** on the host. It is safe beside a running Hermes, and gives the figures and
  the steps for each alert.
- **Never delete \`state.db-wal\` or \`state.db-shm\`, and never copy \`state.db\` alone.** The newest messages are in the WAL.
- **Beside a running Hermes, use \`sqlite3 -readonly\` only,** as the store's owner, and leave the shell at once. A read-write
  shell can remove the sidecars as it closes, and an open one makes Hermes refuse maintenance.

\`<root>\` is the Hermes root, usually \`~/.hermes\`. \`<home>\` is the profile's folder: the root itself for \`default\`, and
\`<root>/profiles/<profile>\` for any other. \`<gateway>\` is the profile that launched its gateway, which is another only under
a multiplexer. A finding gives each command with these filled in. Where a \`hermes\` command lacks them, add \`HERMES_HOME=<root>\` in
front and \`-p <profile>\`; to a report, add \`--hermes.home <root>\`.

### Stopping a profile for maintenance

Hermes refuses to repair, prune or vacuum a store while any other process has it open. The exporter stands back by itself
for Hermes's own commands. For work by hand, such as SQL, pause it first.

\`\`\`sh
touch <root>/.exporter-pause.<profile>   # the exporter now leaves this store alone
hermes -p <gateway> gateway stop   # stops every profile that it serves
hermes -p <profile> dashboard --stop
lsof <home>/state.db   # lists whatever still holds the store; end those too
cp -a <home>/state.db* "$(mktemp -d ~/hermes-backup.XXXXXX)"
# ... the repair ...
hermes-fleet-exporter report --collector.integrity --ignore-pause   # is it mended?
nohup hermes -p <gateway> gateway restart >/dev/null 2>&1 &
rm <root>/.exporter-pause.<profile>
\`\`\`

Standing pages stay, marked as old, until the pause ends. A plain \`.exporter-pause\` pauses every profile of the root.`;

/** Where a runbook's commands are to act. */
export interface CommandTarget {
  root?: Pick<RootState, 'path' | 'pauseFile' | 'flags' | 'isDemo'>;
  profile?: string;
  home?: string;
  gateway?: string | null;
  jobId?: string;
}

const BLANK =
  /<root>\/\.exporter-pause|<\w+>|^(nohup )?hermes (?:-p (<\w+>) )?|^hermes-fleet-exporter report(?: --hermes\.home <root>)?/gm;

/** Fills in a piece of a runbook's code. It takes one pass, so that a path which looks like a blank is left as it is. */
export function fillInCommand(code: string, { root, profile, home, gateway, jobId }: CommandTarget): string {
  const values: Record<string, string | undefined> = {
    '<root>/.exporter-pause': root?.pauseFile,
    '<root>': root?.path,
    '<home>': home,
    '<profile>': profile,
    '<gateway>': gateway ?? profile,
    '<job_id>': jobId,
  };
  const fill = (blank: string): string => (values[blank] === undefined ? blank : shellWord(values[blank]));
  if (root?.isDemo && code.startsWith(`${NAME} accept `) && !code.includes('--demo')) code += ' --demo';
  return code.replace(BLANK, (found, nohup?: string, named?: string) => {
    if (found.startsWith('<')) return fill(found);
    if (found.startsWith(NAME)) return root ? reportCommand(root) : `${NAME} report --hermes.home <root>`;
    return `${hermesCommand(fill('<root>'), named ? fill(named) : profile).replace(/ (?=hermes( -p \S+)?$)/, ` ${nohup ?? ''}`)} `;
  });
}

/** Markdown, without a heading. With a policy, it gives the thresholds in force and what is accepted. */
export function runbook(check: Check, policy?: Policy, withSteps = true): string {
  const link = ({ alert }: Check): string => `[${alert}](#${alert.toLowerCase()})`;
  const explained = [...new Set(INHIBITIONS.flatMap(({ source, targets }) => (source === check ? targets : [])))];
  const holdsBack = check.explains?.some(({ alerts }) => alerts === 'every')
    ? []
    : explained.filter((other) => other !== check).map(link);
  const accepted = policy?.accept.filter(({ alert }) => alert === check.alert) ?? [];
  return [
    check.levels.map((level) => `- ${levelLine(check, level)}`).join('\n'),
    ...(withSteps ? nextSteps(check) : []),
    ...check.runbook,
    holdsBack.length > 0 ? `It can hold back ${holdsBack.join(', ')}.` : '',
    policy &&
      thresholdsOf(check)
        .map((threshold) => `- ${thresholdLine(threshold, policy)}`)
        .join('\n'),
    accepted.map((acceptance) => `- ${acceptanceLine(acceptance)}`).join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function levelLine(check: Check, level: Level): string {
  const labels = Object.entries(level.labels ?? {}).map(([name, value]) => `, with \`${name}="${value}"\``);
  const who = level.when === ONLY_IN_PROMETHEUS ? ' Only Prometheus raises this.' : '';
  return `**${VERDICTS[level.severity].label}** after ${level.hold}${labels.join('')}. ${wordingOf(check, level).summary}${who}`;
}

function nextSteps(check: Check): string[] {
  const steps = new Map(check.levels.map((level) => [wordingOf(check, level).next, level]));
  const isPerProfile = check.levels.some(({ when }) => when.shape.has('profile'));

  const plain = (words: Words, inCommand = false): string => render(words, renderPart, inCommand);

  function renderPart(part: Part, inCommand: boolean): string {
    // Outside code, Markdown would take <job_id> for a tag.
    const blank = (name: string): string => (inCommand ? `<${name}>` : `\`<${name}>\``);
    if (part.kind === 'place' && part.name === 'hermes')
      return hermesCommand('<root>', isPerProfile ? '<profile>' : undefined);
    if (part.kind === 'place' && part.name === 'configFlag') return '';
    if (part.kind === 'place' && part.name === 'report') return `${NAME} report --hermes.home <root>`;
    if (part.kind === 'label' && part.otherwise)
      return part.name === 'host_profile' ? blank('gateway') : plain(part.otherwise, inCommand);
    if (part.kind === 'place' || part.kind === 'label' || part.kind === 'threshold') return blank(part.name);
    if (part.kind === 'detail') return plain(part.otherwise, inCommand);
    if (part.kind !== 'choice') return blank('figure');
    const cases = part.cases.flatMap(({ where, then }) => (where ? `\n- Where ${where}: ${plain(then)}` : []));
    return cases.length > 0
      ? `\n${cases.join('')}\n- Otherwise: ${plain(part.otherwise)}`
      : plain(part.otherwise, inCommand);
  }

  const hasCauses = check.levels.some(({ labels }) => labels?.cause);
  return [...steps].map(([words, { labels, severity }]) => {
    const name = labels?.cause ?? labels?.level ?? (hasCauses ? undefined : severity);
    const which = steps.size > 1 && name ? `, for \`${name}\`` : '';
    const text = plain(words)
      // The rest of a path joins its blank.
      .replace(/(?<=`<\w+>)`(\/[\w./]*\w)/g, '$1`')
      // The profile may be `default`, which has no folder there.
      .replaceAll('<root>/profiles/<profile>', '<home>');
    return `**Next${which}:** ${text}`.replace(' \n', '\n');
  });
}

export function formatThreshold({ unit }: Threshold, value: number | undefined): string {
  if (value === undefined) return 'off';
  // A duration is cut to whole units for people, and a limit must be exact.
  const shown = UNITS[unit].format(value).replace(/\.0+(?!\d)|(?<=\.\d)0(?=%)/, '');
  return unit === 'seconds' && UNITS.seconds.parse(shown) !== value ? `${value} s` : shown;
}

export function thresholdLine(threshold: Threshold, policy: Policy): string {
  const { name, help, default: usual } = threshold;
  const inForce = thresholdFor(policy, name);
  const remarks = [
    ...(inForce === usual ? [] : [`by default ${formatThreshold(threshold, usual)}`]),
    ...[...policy.profiles].flatMap(([profile, { thresholds }]) =>
      thresholds.has(name) ? `${formatThreshold(threshold, thresholds.get(name))} for ${profile}` : [],
    ),
  ];
  return `\`${name}\` is ${formatThreshold(threshold, inForce)}${remarks.length > 0 ? ` (${remarks.join('; ')})` : ''}. ${help}`;
}

export function acceptanceLine(acceptance: Acceptance): string {
  const { labels, reason, until } = acceptance;
  const narrowed = Object.entries(labels).map(([name, value]) => `, with \`${name}="${value}"\``);
  const lead = until && until.endsAt <= Date.now() / 1000 ? 'Was accepted' : 'Accepted';
  const who = joinName(acceptance) || 'every profile';
  return `${lead} for ${who}${narrowed.join('')}${until ? `, until ${until.text}` : ''}${reason ? `: ${reason}` : '.'}`;
}
