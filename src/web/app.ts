import express, { type ErrorRequestHandler, type Express, type Request, type RequestHandler } from 'express';
import { policyPublisher } from '../checks/policy-series.js';
import type { Logger } from '../cli/log.js';
import type { Collector } from '../collectors/collector.js';
import { CONTENT_TYPE, renderExposition } from '../exposition/render.js';
import type { Schedule } from '../sampling/schedule.js';
import { choosePaths, PAGE_NAMES } from '../view/links.js';
import { sendBody, sendText } from './send.js';
import type { Site } from './site.js';
import type { Watcher } from './watcher.js';

const REPORT_PATH = '/report.json';

export interface AppOptions extends MetricsOptions {
  hostGuard: RequestHandler;
  guard: RequestHandler;
}

export function createApp(options: AppOptions): Express {
  const { schedule, metricsPath, hostGuard, guard, log } = options;
  const app = express().disable('x-powered-by').disable('etag');

  // Probes carry no credentials, and learn nothing.
  app.get('/-/healthy', (_request, response) => sendText(response, 200, 'Healthy'));
  app.get('/-/ready', (_request, response) =>
    schedule.isReady ? sendText(response, 200, 'Ready') : sendText(response, 503, 'Taking the first sample'),
  );
  app.use(hostGuard, guard);

  app.get(/^/, servePages(options), serveMetrics(options));

  app.use((_request, response) => sendText(response, 404, `Not found. The metrics are at ${metricsPath}`));
  app.use(((error: Error, _request, response, next) => {
    if (response.headersSent) return next(error);
    log.error('Request failed', { error: error.message });
    sendText(response, 500, 'Internal error');
  }) satisfies ErrorRequestHandler);
  return app;
}

/** Serves the status page, the profiles' pages and the runbooks. It goes before the metrics route, to see the scrapes. */
function servePages({ watch, metricsPath }: AppOptions): RequestHandler {
  const paths = choosePaths(metricsPath);
  let site: Promise<Site> | undefined;
  return async (request, response, next) => {
    // A scrape with a query may have left collectors out.
    if (request.url === metricsPath) response.once('finish', () => watch.recent.noteScrape());
    const query = new URLSearchParams(/\?.*/.exec(request.url)?.[0]);
    if (request.path === REPORT_PATH && metricsPath !== REPORT_PATH) {
      const { renderReport } = await import('../view/layouts.js');
      return sendBody(
        request,
        response,
        'application/json',
        renderReport(await watch.latest(), { format: 'json', brief: query.has('brief') }),
      );
    }
    const name = PAGE_NAMES.find((candidate) => paths[candidate] === request.path);
    if (!name) return next();
    // A server that is only scraped never loads the pages' code.
    site ??= import('./site.js').then((loaded) => new loaded.Site(paths, watch));
    const { status, headers, body } = await (await site).answer(name, query);
    sendBody(request, response.status(status).set(headers), 'text/html; charset=utf-8', body);
  };
}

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

function serveMetrics({ schedule, metricsPath, watch, log }: MetricsOptions): RequestHandler {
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
