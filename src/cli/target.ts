import { homedir } from 'node:os';
import path from 'node:path';
import type { Collector, Target } from '../collectors/collector.js';
import { COLLECTORS } from '../collectors/index.js';
import { UPSTREAM_COLLECTORS } from '../collectors/upstream.js';
import { DEMO_OPENCLAW_FOLDER, DEMO_RETIRED_MODEL } from '../demo/launch.js';
import { managedConfigFile } from '../hermes/config.js';
import { defaultRoot, expandTilde } from '../hermes/home.js';
import { OPENCLAW_FOLDER_NAMES } from '../hermes/openclaw.js';
import { parseRoot, type Root } from './roots.js';
import type { Settings } from './settings.js';

interface TargetOptions {
  demoRoot: string | undefined;
  ignorePause: boolean;
}

/** Turns settings into places to look. A demo looks at nothing outside its own folder. */
export function chooseTargets(settings: Settings, options: TargetOptions): Target[] {
  const { demoRoot } = options;
  const roots = demoRoot
    ? [{ name: 'demo', path: demoRoot }]
    : (settings['hermes.home'] ?? [parseRoot(defaultRoot(process.env, homedir()))]);
  return roots.map((root) => targetOf(root, settings, options));
}

function targetOf({ name, path: root }: Root, settings: Settings, { demoRoot, ignorePause }: TargetOptions): Target {
  const { 'hermes.install-dir': installFolder, 'retired-models': retiredModels } = settings;
  const ownInstall = path.join(root, 'hermes-agent');
  const openclawFolder = settings['openclaw.dir'] ?? process.env.OPENCLAW_STATE_DIR?.trim();
  const common = {
    root,
    rootName: name,
    ignorePause,
    jobNames: settings['cron.job-names'],
    pauseFile: settings['pause-file'] ?? path.join(root, '.exporter-pause'),
    upstream: { url: settings['upstream.url'], tokenFile: settings['upstream.token-file'] },
    workLimitMs: Math.ceil(Math.min(10, settings['sample.timeout'] / 2) * 1000),
  };
  if (demoRoot) {
    return {
      ...common,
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

/** A command that exits after one sample would pay for a heavy collector on every run, so there it must be named. */
export function chooseCollectors(settings: Settings, { oneShot }: { oneShot: boolean }): Collector[] {
  return COLLECTORS.filter((collector) => {
    if (UPSTREAM_COLLECTORS.includes(collector)) return settings['upstream.check'];
    const usually = settings.demo || collector.enabledByDefault;
    return (
      settings[`collector.${collector.name}`] ??
      (usually && !(oneShot && collector.heavy && collector.enabledByDefault))
    );
  });
}
