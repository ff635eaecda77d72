import { Schedule } from '../sampling/schedule.js';
import { NAME, VERSION } from '../version.js';
import { choosePaths } from '../view/links.js';
import { createApp } from '../web/app.js';
import { listen } from '../web/server.js';
import { RecentSnapshot, Watcher } from '../web/watcher.js';
import { OPEN_WEB_CONFIG, watchWebConfig } from '../web/web-config.js';
import { watchPolicy } from './load-settings.js';
import { createNotifier, hasNotifier } from './notify.js';
import { openHistory } from './open-history.js';
import { withSampler, type Invocation } from './with-sampler.js';

export async function serve(invocation: Invocation): Promise<void> {
  const { settings, log, interrupted } = invocation;
  const {
    'web.config.file': webConfigFile,
    'web.telemetry-path': metricsPath,
    'sample.interval': intervalSeconds,
  } = settings;
  const currentConfig = webConfigFile === undefined ? () => OPEN_WEB_CONFIG : watchWebConfig(webConfigFile, log);

  const auditor = openHistory(settings, 'serve', hasNotifier(settings));
  const notifier = createNotifier(invocation, auditor, false);
  await withSampler(
    invocation,
    { command: 'serve', auditor, allowsMissing: notifier !== undefined },
    async (sampler, homes) => {
      const schedule = new Schedule(sampler, intervalSeconds);
      const watch = new Watcher(
        new RecentSnapshot(schedule, sampler),
        auditor,
        watchPolicy(settings, log),
        log,
        notifier,
      );
      try {
        const allowedHosts = settings['web.allowed-hosts'];
        const app = createApp({ schedule, watch, metricsPath, currentConfig, allowedHosts, log });
        const { url, close } = await listen(settings['web.listen-address'], currentConfig, app);
        const collectors = sampler.collectors.map(({ name }) => name).join();
        const page = url + choosePaths(metricsPath).fleet;
        log.info(`Started ${NAME}`, { version: VERSION, home: homes.join(), collectors, url, page });
        if (settings.demo) console.log(`Demo fleet at ${page} with its metrics at ${url}${metricsPath}`);
        watch.start();
        await interrupted.finally(close);
      } finally {
        watch.stop();
        schedule.stop();
      }
    },
  );
}
