import { Schedule } from '../sampling/schedule.js';
import { NAME, VERSION } from '../version.js';
import { createGuard } from '../web/guard.js';
import { watchWebConfig } from '../web/live-config.js';
import { choosePaths } from '../web/paths.js';
import { listen } from '../web/server.js';
import { OPEN_WEB_CONFIG } from '../web/web-config.js';
import { withSampler, type Invocation } from './with-sampler.js';

export async function serve(invocation: Invocation): Promise<void> {
  const { settings, log, interrupted } = invocation;
  const {
    'web.config.file': webConfigFile,
    'web.telemetry-path': metricsPath,
    'sample.interval': intervalSeconds,
  } = settings;
  const currentConfig = webConfigFile === undefined ? () => OPEN_WEB_CONFIG : watchWebConfig(webConfigFile, log);

  await withSampler(invocation, { oneShot: false }, async (sampler, homes) => {
    const schedule = new Schedule(sampler, intervalSeconds);
    try {
      const guard = createGuard(currentConfig);
      // Loaded only now, while the children take the first sample.
      const { createApp } = await import('../web/app.js');
      const app = createApp({ schedule, sampler, metricsPath, guard, policy: settings.policy, log });
      const { url, close } = await listen(settings['web.listen-address'], currentConfig, app);
      const collectors = sampler.collectors.map(({ name }) => name).join();
      const page = url + choosePaths(metricsPath).fleet;
      log.info({ version: VERSION, home: homes.join(), collectors, url, page }, `Started ${NAME}`);
      if (settings.demo) console.log(`Demo fleet at ${page} with its metrics at ${url}${metricsPath}`);
      await interrupted.finally(close);
    } finally {
      schedule.stop();
    }
  });
}
