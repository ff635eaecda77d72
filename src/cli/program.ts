import { Command, CommanderError, Option } from 'commander';
import { SEVERITIES } from '../checks/catalogue/language/check.js';
import { listed } from '../system/format.js';
import { UsageError } from '../system/usage-error.js';
import { NAME, VERSION } from '../version.js';
import type { AcceptOptions } from './accept.js';
import { HELP } from './help.js';
import type { HistoryOptions } from './history.js';
import { loadSettings, unknownVariables } from './load-settings.js';
import { createLog } from './log.js';
import type { ReportOptions } from './report.js';
import { ALL_SETTINGS } from './settings.js';
import type { SetupOptions } from './setup.js';
import type { Invocation } from './with-sampler.js';

class Interrupted extends Error {}

/** Longer than it takes to stop the children. */
const LAST_WORDS_MS = 3000;

/** Runs the command line, and leaves the outcome in `process.exitCode`. */
export async function main(args: string[]): Promise<void> {
  // `print` decides which errors of the output matter, and a lost log line is no reason to stop.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
  try {
    await createProgram().parseAsync(args, { from: 'user' });
  } catch (error) {
    if (error instanceof UsageError) printError(error.message);
    else if (!(error instanceof CommanderError || error instanceof Interrupted)) throw error;
    process.exitCode = error instanceof CommanderError ? error.exitCode : 1;
  }
}

function printError(message: string): void {
  console.error(
    `${NAME}: ${message
      .replace(/^error: /, '')
      .trim()
      .replace(/\s*\n\s*/g, ' ')}`,
  );
}

function createProgram(): Command {
  const program = new Command(NAME)
    .description('Prometheus exporter for a fleet of Hermes Agent profiles.')
    .version(VERSION)
    .exitOverride()
    .configureOutput({ outputError: printError })
    .configureHelp(HELP)
    .addHelpText('afterAll', '\ndocs/settings.md has more on each setting, its variable and its config key.');
  const readFlags = addSettingFlags(program);

  function invocation(writesConfig = false): Invocation {
    const settings = loadSettings(readFlags(), process.env, writesConfig);
    const stopper = new AbortController();
    const log = createLog(settings);
    for (const variable of unknownVariables(process.env)) log.warn('Ignoring an unknown variable', { variable });
    const interrupted = new Promise<never>((_resolve, reject) => {
      for (const signal of ['SIGINT', 'SIGTERM'])
        process.on(signal, () => {
          reject(new Interrupted());
          stopper.abort();
          // Output that nobody reads would keep the process alive for ever.
          setTimeout(() => process.exit(), LAST_WORDS_MS).unref();
        });
    });
    interrupted.catch(() => undefined);
    return { settings, log, interrupted, signal: stopper.signal };
  }

  // Each command loads only what it needs, so that `once` does not pay for a web server.
  program
    .command('serve', { isDefault: true })
    .description('Serve the metrics and a status page. This is the default.')
    .allowExcessArguments()
    .action(async (_options, { args: [stray] }: Command) => {
      if (stray !== undefined)
        throw new UsageError(
          `unknown command ${JSON.stringify(stray)}; the commands are ${listed(program.commands.map((one) => one.name()))}`,
        );
      const given = invocation();
      const { serve } = await import('./serve.js');
      // For a server, a signal is the usual way to end.
      await serve(given).catch((error: unknown) => {
        if (!(error instanceof Interrupted)) throw error;
      });
    });
  program
    .command('once')
    .description('Print one sample in the Prometheus text format.')
    .option('--output <FILE>', "Replace this file instead, for node_exporter's textfile collector.")
    .action(async (options: { output?: string }) => (await import('./once.js')).once(invocation(), options));
  program
    .command('report')
    .description('Print what needs attention, and the fleet table.')
    .addOption(new Option('--format <FORMAT>', 'How to print it. Default: text').choices(['text', 'markdown', 'json']))
    .option('--json', 'The same as --format json.')
    .option('--brief', 'With --json: only the verdict, the findings and what was not seen.')
    .option('--since <WHEN>', 'Show what has changed since then, by the history: 7d, 36h or 2027-03-01.')
    .option('--profile <NAME>', 'Print everything about one profile. With several roots, ROOT/NAME picks one.')
    .option('--compare <FILE>', 'Show what has changed since this saved report.')
    .option('--save <FILE>', 'Also write the JSON to this file. It may be the one that --compare reads.')
    .option('--quiet', 'Print nothing unless there is something to tell.')
    .option('--ignore-pause', 'Open the stores even while a pause file exists, to verify a repair.')
    .addOption(
      new Option(
        '--fail-on <SEVERITY>',
        'Exit with 2 if a finding is this severe, or worse; with 3 if none is, but stores could not be looked at.',
      ).choices(SEVERITIES),
    )
    .action(async (options: ReportOptions) => (await import('./report.js')).report(invocation(), options));
  program
    .command('history')
    .description('Print a row for each profile and day.')
    .addOption(new Option('--format <FORMAT>', 'How to print it. Default: text').choices(['text', 'csv', 'json']))
    .option('--profile <NAME>', 'Only this profile.')
    .action(async (options: HistoryOptions) => (await import('./history.js')).history(invocation(), options));
  program
    .command('notify')
    .description('Take one sample, tell what is due, and exit: for cron.')
    .option('--test', 'Only send a test message.')
    .action(async (options: { test?: true }) => (await import('./notify.js')).notify(invocation(), options));
  program
    .command('setup')
    .description('Save the flags given, send a test message, and install and start a service for this user.')
    .option('--dry-run', 'Only say what would be done.')
    .option('--remove', 'Stop and remove the service.')
    .action(async (options: SetupOptions) => {
      const { setup, removeService } = await import('./setup.js');
      await (options.remove ? removeService(options) : setup(invocation(true), readFlags(), options));
    });
  program
    .command('accept')
    .argument('[ALERT]', "An alert's name, or all. Without one, what is accepted is listed.")
    .description('Note in the config file that a finding is known and meant, so that nobody is told of it.')
    .option('--profile <NAME>', 'Only for this profile.')
    .option(
      '--label <NAME=VALUE>',
      'Only with this label, such as job_id=a1b2c3. It can be repeated.',
      (one, all: string[] | undefined) => [...(all ?? []), one],
    )
    .option('--until <WHEN>', 'Its last day, a time of day or a duration: 2027-03-01, 18:30 or 2h.')
    .option('--remove', 'Stop accepting it.')
    .option('--reason <TEXT>', 'Your note, which the report shows.')
    .action(async (alert: string | undefined, options: AcceptOptions) =>
      (await import('./accept.js')).accept(invocation(true).settings, alert, options),
    );
  program
    .command('explain')
    .argument('[ALERT]', "An alert's name. Without one, every check and threshold is listed.")
    .description("Print an alert's runbook, with the thresholds in force.")
    .action(async (alert?: string) => (await import('./explain.js')).explain(invocation().settings, alert));
  return program;
}

/** Returns a function that gives the flags as typed, by the names of their settings. */
function addSettingFlags(program: Command): () => Record<string, unknown> {
  const attributes = Object.entries(ALL_SETTINGS).map(([name, { value, repeats, canBeOff }]) => {
    const option = new Option(value ? `--${name} <${value}>` : `--${name}`);
    if (repeats ?? (value === 'LIST' || value === '[NAME=]DIR'))
      option.argParser((item: string, items: string[] | false | undefined) => [...(items || []), item]);
    program.addOption(option);
    if (!value || canBeOff) program.addOption(new Option(`--no-${name}`));
    return [name, option.attributeName()] as const;
  });
  return () => Object.fromEntries(attributes.map(([name, attribute]) => [name, program.getOptionValue(attribute)]));
}
