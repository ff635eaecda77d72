import { homedir } from 'node:os';
import path from 'node:path';
import type { Collector, Target } from '../collectors/collector.js';
import { COLLECTORS } from '../collectors/index.js';
import { integrity } from '../collectors/integrity.js';
import { pages } from '../collectors/pages.js';
import { UPSTREAM_COLLECTORS } from '../collectors/upstream.js';
import { DEMO_OPENCLAW_FOLDER, DEMO_RETIRED_MODEL } from '../demo/launch.js';
import { managedConfigFile } from '../hermes/config.js';
import { OPENCLAW_FOLDER_NAMES } from '../hermes/openclaw.js';
import { defaultRoot, expandTilde } from '../hermes/profiles.js';
import { parseRoot, type Root } from './roots.js';
import type { Settings } from './settings.js';

export type CommandName = 'serve' | 'once' | 'report' | 'notify';

interface TargetOptions {
  command: CommandName;
  demoRoot: string | undefined;
  ignorePause: boolean;
}

export function chooseRoots(settings: Settings): Root[] {
  return settings['hermes.home'] ?? [parseRoot(defaultRoot(process.env, homedir()))];
}

/** Turns settings into places to look. A demo looks at nothing outside its own folder. */
export function chooseTargets(settings: Settings, options: TargetOptions): Target[] {
  const { demoRoot } = options;
  const roots = demoRoot ? [{ name: 'demo', path: demoRoot }] : chooseRoots(settings);
  return roots.map((root) => targetOf(root, settings, options));
}

function targetOf(
  { name, path: root }: Root,
  settings: Settings,
  { demoRoot, ignorePause, command }: TargetOptions,
): Target {
  const { 'hermes.install-dir': installFolder, 'retired-models': retiredModels } = settings;
  const ownInstall = path.join(root, 'hermes-agent');
  const openclawFolder = settings['openclaw.dir'] ?? process.env.OPENCLAW_STATE_DIR?.trim();
  const common = {
    root,
    rootName: name,
    ignorePause,
    readsAfresh: command !== 'notify',
    reusesIntegrity: settings['collector.integrity'] === undefined || command !== 'report',
    flags: reportFlags(name, root, settings, command),
    jobNames: settings['cron.job-names'],
    pauseFile: settings['pause-file'] ?? path.join(root, '.exporter-pause'),
    upstream: { url: settings['upstream.url'], tokenFile: settings['upstream.token-file'] },
    workLimitMs: Math.ceil(Math.min(10, settings['sample.timeout'] / 2) * 1000),
  };
  if (demoRoot) {
    return {
      ...common,
      isDemo: true,
      userHome: undefined,
      installFolders: [ownInstall],
      openclawFolders: [path.join(root, DEMO_OPENCLAW_FOLDER)],
      managedConfig: undefined,
      retiredModels: retiredModels.length > 0 ? retiredModels : [DEMO_RETIRED_MODEL],
    };
  }
  return {
    ...common,
    userHome: homedir(),
    installFolders: installFolder ? [installFolder] : [ownInstall, '/usr/local/lib/hermes-agent'],
    openclawFolders: openclawFolder
      ? [expandTilde(openclawFolder, homedir())]
      : OPENCLAW_FOLDER_NAMES.map((name) => path.join(homedir(), name)),
    managedConfig: managedConfigFile(process.env),
    retiredModels,
  };
}

/** A command that exits after one sample pays for a heavy collector on every run, unless the history has its verdict. */
const HEAVY_BY_DEFAULT: Record<CommandName, Collector[]> = {
  serve: [pages, integrity],
  report: [integrity],
  notify: [integrity],
  once: [],
};

export function chooseCollectors(settings: Settings, command: CommandName): Collector[] {
  const heavy = settings.demo ? [...HEAVY_BY_DEFAULT[command], integrity] : HEAVY_BY_DEFAULT[command];
  return COLLECTORS.filter((collector) => {
    if (UPSTREAM_COLLECTORS.includes(collector)) return settings['upstream.check'];
    const usually = collector.heavy ? heavy.includes(collector) : collector.enabledByDefault;
    return settings[`collector.${collector.name}`] ?? usually;
  });
}

/** The flags with which `report` finds in this root what this command does. */
function reportFlags(name: string, root: string, settings: Settings, command: CommandName): string[] {
  const paths = ['config.file', 'history.file', 'hermes.install-dir', 'pause-file', 'openclaw.dir'] as const;
  const retired = settings['retired-models'].join();
  const heavy = chooseCollectors(settings, command).filter(
    (one) => one.heavy && !HEAVY_BY_DEFAULT.report.includes(one),
  );
  return [
    ...['--hermes.home', parseRoot(root).name === name ? root : `${name}=${root}`],
    ...paths.flatMap((key) => (settings[key] === undefined ? [] : [`--${key}`, settings[key]])),
    ...(retired ? ['--retired-models', retired] : []),
    ...(settings['upstream.check'] ? ['--upstream.check'] : []),
    ...heavy.map((collector) => `--collector.${collector.name}`),
  ];
}
