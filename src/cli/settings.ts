import { homedir } from 'node:os';
import path from 'node:path';
import * as z from 'zod';
import type { Policy } from '../checks/policy/policy.js';
import { COLLECTORS } from '../collectors/index.js';
import { UPSTREAM_COLLECTORS } from '../collectors/upstream.js';
import { expandTilde } from '../hermes/profiles.js';
import { parseDestination } from '../notify/services.js';
import { DAY, HOUR } from '../system/time.js';
import { UNITS } from '../system/units.js';
import { findClash, parseRoot } from './roots.js';

/** Every setting, once. Its flag, its variable, its config key and its line of the docs all derive from here. */
export interface Setting<T = unknown> {
  /** The name of its value in `--help`. A switch has none. */
  value?:
    | '[NAME=]DIR'
    | 'DIR'
    | 'FILE'
    | 'DURATION'
    | 'ADDRESS'
    | 'PATH'
    | 'LEVEL'
    | 'FORMAT'
    | 'LIST'
    | 'URL'
    | 'COMMAND'
    | 'NAME'
    | 'WHEN';
  help: string;
  /** As an operator would type it. */
  default?: string;
  /** For the annotated config file, where there is no default to show. */
  example?: string;
  /** Its value is never printed. */
  isSecret?: true;
  /** Its flag may be given more than once. */
  repeats?: true;
  /** `--no-` before its flag, or the value `off`, takes away what the config file gives. */
  canBeOff?: true;
  schema: z.ZodType<T>;
}

const text = z.string({ error: 'expected one value' }).trim().min(1, 'expected a value');
const filePath = text.transform((typed) => path.resolve(expandTilde(typed, homedir()))).optional();
const onOff = z.union([z.boolean(), text.pipe(z.stringbool())], { error: 'expected true or false' });
const oneOf = <const T extends string[]>(...values: T): z.ZodType<T[number]> =>
  text.toLowerCase().pipe(z.enum(values, { error: `expected one of ${values.join(', ')}` }));

const seconds = text
  .transform(UNITS.seconds.parse)
  .pipe(z.number({ error: 'expected a duration with a unit, such as 30s, 5m or 1h30m' }));

const url = z.url({ protocol: /^https?$/, error: 'expected an http or https URL' });

/** False where it is switched off. */
const orOff = <T>(schema: z.ZodType<T>): z.ZodType<T | false | undefined> =>
  z
    .unknown()
    .transform((typed, context) => {
      if (typed === false || (typeof typed === 'string' && typed.trim().toLowerCase() === 'off')) return false;
      const { data, error } = schema.safeParse(typed);
      for (const { message } of error?.issues ?? []) context.addIssue({ code: 'custom', message });
      return data;
    })
    .optional();

const destinations = z
  .preprocess((typed) => [typed].flat(), z.array(text))
  .transform((items, context) =>
    [...new Set(items.flatMap((item) => item.split(/[\s,]+(?=(?:\w+\+)?https?:\/\/)/)))].flatMap((item) => {
      const found = parseDestination(item);
      if (typeof found !== 'string') return found;
      context.addIssue({ code: 'custom', message: found });
      return [];
    }),
  );

const ADDRESS = /^(?:\[(?<ipv6>[\w:.%]+)\]|(?<name>[\w.-]+))?:(?<port>\d{1,5})$/;
const address = text
  .transform((typed) => ADDRESS.exec(typed)?.groups)
  .transform((parts) => ({ host: parts?.ipv6 ?? parts?.name, port: Number(parts?.port) }))
  .refine(({ port }) => port <= 65_535, 'expected host:port, :port or [::1]:port');

const list = z
  .union([z.string().transform((typed) => [typed]), z.array(z.string())], { error: 'expected a list of names' })
  .transform((items) => [...new Set(items.flatMap((item) => item.split(/[\s,]+/)))].filter(Boolean));

const roots = z
  .preprocess((typed) => [typed].flat(), z.array(text.transform(parseRoot)).min(1, 'expected a folder'))
  .superRefine((list, context) => {
    const message = findClash(list);
    if (message) context.addIssue({ code: 'custom', message });
  })
  .optional();

export const SETTINGS = {
  'hermes.home': {
    value: '[NAME=]DIR',
    help: 'A Hermes root; repeat it for several. By default, where Hermes looks: HERMES_HOME, then ~/.hermes.',
    example: '[~/.hermes, work=/srv/hermes]',
    schema: roots,
  },
  'hermes.install-dir': {
    value: 'DIR',
    help: "Hermes's code. By default <home>/hermes-agent, then /usr/local/lib/hermes-agent. For a pip install, name the site-packages folder.",
    example: '/opt/hermes',
    schema: filePath,
  },
  hostname: {
    value: 'NAME',
    help: "What to call this host in messages, reports and series. By default the system's name for it.",
    example: 'mac-mini',
    schema: text.regex(/^[^\p{Cc}\p{Bidi_Control}]{1,100}$/u, 'expected one line of up to 100 characters').optional(),
  },
  demo: {
    help: 'Sample a generated fleet in a temporary folder, with every collector on.',
    schema: onOff.default(false),
  },
  'sample.interval': {
    value: 'DURATION',
    help: 'Sample in the background this often, and serve scrapes from the cache. 0 samples on each scrape.',
    default: '0',
    schema: seconds.refine((value) => value === 0 || (value >= 0.05 && value <= DAY), 'expected 0, or from 50ms to 1d'),
  },
  'sample.timeout': {
    value: 'DURATION',
    help: 'Deadline for one collector on one profile. pages and integrity get 20 times this.',
    default: '30s',
    schema: seconds.refine((value) => value > 0 && value <= HOUR, 'expected more than 0, and 1h at most'),
  },
  'pause-file': {
    value: 'FILE',
    help: 'While this file exists, no store is opened; with .NAME added, none of that profile. By default <home>/.exporter-pause.',
    example: '~/.hermes/.exporter-pause',
    schema: filePath,
  },
  history: {
    help: 'Remember figures and findings, unless --no-history is given.',
    schema: onOff.default(true),
  },
  'history.file': {
    value: 'FILE',
    help: 'Where they are kept. By default hermes-fleet-exporter/history.db under XDG_STATE_HOME, or else ~/.local/state.',
    example: '~/.local/state/hermes-fleet-exporter/history.db',
    schema: filePath,
  },
  'retired-models': {
    value: 'LIST',
    help: "Model ids, between commas, that no profile or job should still use. A bare id also matches it behind a vendor's prefix.",
    example: '[example/alpha-1, beta-2]',
    schema: list.default([]),
  },
  'cron.job-names': {
    help: "Show cron jobs' names in labels and findings. A name is often the start of the job's prompt.",
    schema: onOff.default(false),
  },
  'openclaw.dir': {
    value: 'DIR',
    help: "OpenClaw's folder. By default OPENCLAW_STATE_DIR, then ~/.openclaw and its older names.",
    example: '~/.openclaw',
    schema: filePath,
  },
  'notify.command': {
    value: 'COMMAND',
    help: 'A shell command that gets each message on its standard input.',
    example: 'mail -s "$HERMES_FLEET_TITLE" me@example.org',
    isSecret: true,
    canBeOff: true,
    schema: orOff(text),
  },
  'notify.url': {
    value: 'URL',
    help: 'Gets each message; repeat it for several. ntfy.sh, Telegram, Discord, Slack and Pushover are known by their hosts, and a server of your own by a prefix such as ntfy+ or gotify+. Any other URL gets JSON.',
    example: 'https://ntfy.sh/a-long-secret-topic',
    isSecret: true,
    repeats: true,
    canBeOff: true,
    schema: orOff(destinations),
  },
  'notify.severity': {
    value: 'LEVEL',
    help: 'The least that is told: page or warning.',
    default: 'warning',
    schema: oneOf('page', 'warning'),
  },
  'notify.digest': {
    value: 'WHEN',
    help: 'A short audit at 9:00, local time: off, daily, or weekly on Monday.',
    default: 'off',
    schema: oneOf('off', 'daily', 'weekly'),
  },
  'notify.heartbeat-url': {
    value: 'URL',
    help: 'Gets a GET after each round that sampled, judged and told all that was due.',
    example: 'https://example.org/ping',
    isSecret: true,
    canBeOff: true,
    schema: orOff(url),
  },
  'upstream.check': {
    help: 'Ask GitHub for commits behind, every 6 hours. ',
    schema: onOff.default(false),
  },
  'upstream.url': {
    value: 'URL',
    help: 'The base URL of the GitHub API.',
    default: 'https://api.github.com',
    schema: url,
  },
  'upstream.token-file': {
    value: 'FILE',
    help: 'A file that holds a GitHub token, for a higher rate limit.',
    example: 'github-token',
    schema: filePath,
  },
  'web.listen-address': {
    value: 'ADDRESS',
    help: 'Where to listen: host:port, :port or [::1]:port.',
    default: '127.0.0.1:19742',
    schema: address,
  },
  'web.telemetry-path': {
    value: 'PATH',
    help: 'Where the metrics are served.',
    default: '/metrics',
    schema: text.regex(/^\/(?!-\/)[\w.~/:@+,=()*-]*$/, 'expected a path such as /metrics'),
  },
  'web.config.file': {
    value: 'FILE',
    help: "TLS and basic auth, in the format of Prometheus's exporter-toolkit.",
    example: 'web.yml',
    schema: filePath,
  },
  'web.allowed-hosts': {
    value: 'LIST',
    help: "Names that a request's Host may have, besides addresses, localhost and this host's own. Giving any turns the check on for every listen address.",
    example: '[exporter, hermes.example.org]',
    schema: list.default([]),
  },
  'log.level': {
    value: 'LEVEL',
    help: 'debug, info, warn or error.',
    default: 'info',
    schema: oneOf('debug', 'info', 'warn', 'error'),
  },
  'log.format': { value: 'FORMAT', help: 'logfmt or json.', default: 'logfmt', schema: oneOf('logfmt', 'json') },
  'config.file': {
    value: 'FILE',
    help: 'A YAML file of these settings, and of the policy: thresholds, profiles and accept. By default hermes-fleet-exporter/config.yml under XDG_CONFIG_HOME, or else ~/.config, if that exists.',
    schema: filePath,
  },
} satisfies Record<string, Setting>;

const HEAVY_HELP: Record<string, string> = {
  pages: 'On for serve. Naming it turns it on for the other commands too.',
  integrity: "On, but for once. Naming it makes report check again, though the history has today's verdict.",
};

/** The upstream check has a flag of its own, so that nothing which turns collectors on can reach the network. */
const COLLECTOR_SWITCHES = Object.fromEntries(
  COLLECTORS.filter((collector) => !UPSTREAM_COLLECTORS.includes(collector)).map(
    ({ name, summary, heavy }): [string, Setting] => [
      `collector.${name}`,
      {
        help: `${summary.replaceAll('`', '')} ${heavy ? HEAVY_HELP[name] : 'On by default.'}`,
        example: 'true',
        schema: onOff.optional(),
      },
    ],
  ),
);

export const ALL_SETTINGS: Record<string, Setting> = { ...SETTINGS, ...COLLECTOR_SWITCHES };

export type Settings = { [Name in keyof typeof SETTINGS]: z.output<(typeof SETTINGS)[Name]['schema']> } & Record<
  `collector.${string}`,
  boolean | undefined
> & { policy: Policy };

export const VARIABLE_PREFIX = 'HERMES_EXPORTER_';

export function variableName(setting: string): string {
  return VARIABLE_PREFIX + setting.toUpperCase().replace(/[.-]/g, '_');
}
