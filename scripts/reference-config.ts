import { wrapAnsi } from 'fast-wrap-ansi';
import { ALL_SETTINGS, type Setting } from '../src/cli/settings.js';
import { groupBy } from '../src/system/values.js';

type Entry = [path: string[], setting: Setting];

function line(key: string, { help, default: usual, example, schema }: Setting): string {
  const value = usual ?? schema.safeParse(undefined).data;
  const isShown = typeof value === 'string' || typeof value === 'boolean';
  return `${wrapAnsi(help, 112).replace(/^/gm, '# ')}\n${isShown ? `${key}: ${String(value)}` : `#${key}: ${example ?? ''}`}`;
}

/** Nests the settings at their dots. */
function sections(entries: Entry[]): string[] {
  return [...groupBy(entries, ([[first = '']]) => first)].map(([key, group]) => {
    const [[path, setting] = []] = group;
    // A switch that shares its name with a section cannot be nested.
    if (setting && path?.length === 1) return group.map(([own, one]) => line(own.join('.'), one)).join('\n');
    const inner = sections(group.map(([[, ...rest], nested]) => [rest, nested]));
    return `${key}:\n${inner.join('\n').replace(/^/gm, '  ')}`;
  });
}

export function referenceConfig(): string {
  const entries = Object.entries(ALL_SETTINGS).filter(([name]) => name !== 'config.file');
  return `# Every setting of hermes-fleet-exporter, for --config.file. A line that is commented out shows an example;
# the others show the default. A relative path starts from this file's folder.
# Made by "npm run generate" from src/cli/settings.ts. Copy it, and keep the lines that you change.

${sections(entries.map(([name, setting]) => [name.split('.'), setting])).join('\n\n')}

# The policy. docs/policy.md has the details, and "hermes-fleet-exporter explain" lists the thresholds and alerts.
# Thresholds for every profile.
#thresholds: { memory-percent: 85% }
# Profiles that are different, by name. A retired one is still measured, and raises nothing.
#profiles: { ada: { thresholds: { store-large: 2GiB } }, old-bot: { retired: true } }
# Alerts that are known and meant. They do not fire, and a report lists them apart.
#accept: [{ alert: HermesWalPinned, profile: ada, reason: checkpoints are running, until: 2027-03-01 }]
`;
}
