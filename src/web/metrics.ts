import type { Request, RequestHandler } from 'express';
import { policyPublisher } from '../checks/policy-publisher.js';
import type { Logger } from '../cli/log.js';
import type { Collector } from '../collectors/collector.js';
import { CONTENT_TYPE, renderExposition } from '../exposition/render.js';
import type { Schedule } from '../sampling/schedule.js';
import { sendBody, sendText } from './send.js';
import type { Watcher } from './watcher.js';

const USUAL_SCRAPE_TIMEOUT_SECONDS = 10;
const LONGEST_SCRAPE_TIMEOUT_SECONDS = 3600;
/** Left for rendering and the network. */
const SCRAPE_MARGIN_SECONDS = 0.5;

export interface MetricsOptions {
  schedule: Schedule;
  metricsPath: string;
  watch: Watcher;
  log: Logger;
}

export function serveMetrics({ schedule, metricsPath, watch, log }: MetricsOptions): RequestHandler {
  const publishPolicy = policyPublisher(watch.policy, log);
  // The path is the operator's text, so it is compared and never compiled as a route pattern.
  return async (request, response, next) => {
    if (request.path !== metricsPath) return next();
    const collectors = selectCollectors(schedule.collectors, request);
    if (typeof collectors === 'string') return sendText(response, 400, collectors);
    const snapshot = await schedule.scrape(collectors, scrapeLimitMs(request));
    if (!response.destroyed)
      sendBody(
        request,
        response,
        CONTENT_TYPE,
        renderExposition(snapshot, { isServer: true, extra: [publishPolicy(snapshot), watch.notifier?.series ?? []] }),
      );
  };
}

/** The collectors asked for, or what is wrong with the request. */
function selectCollectors(enabled: Collector[], { query }: Request): Collector[] | string {
  const [wanted, excluded] = [query['collect[]'], query['exclude[]']].map((names) => [names ?? []].flat()) as [
    string[],
    string[],
  ];
  if (wanted.length > 0 && excluded.length > 0) return 'Use collect[] or exclude[], not both';
  const names = enabled.map(({ name }) => name);
  const unknown = [...wanted, ...excluded].find((name) => !names.includes(name));
  if (unknown !== undefined)
    return `Unknown or disabled collector ${JSON.stringify(unknown)}. Enabled: ${names.join(', ')}`;
  return enabled.filter(({ name }) => (wanted.length > 0 ? wanted.includes(name) : !excluded.includes(name)));
}

function scrapeLimitMs(request: Request): number {
  const stated = Number(request.get('X-Prometheus-Scrape-Timeout-Seconds'));
  const seconds = stated > 0 ? Math.min(stated, LONGEST_SCRAPE_TIMEOUT_SECONDS) : USUAL_SCRAPE_TIMEOUT_SECONDS;
  return 1000 * (seconds > SCRAPE_MARGIN_SECONDS ? seconds - SCRAPE_MARGIN_SECONDS : seconds / 2);
}
