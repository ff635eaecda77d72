import { gzipSync } from 'node:zlib';
import express, {
  type ErrorRequestHandler,
  type Express,
  type Request,
  type RequestHandler,
  type Response,
} from 'express';
import type { Logger } from '../cli/log.js';
import type { Collector } from '../collectors/collector.js';
import { CONTENT_TYPE, renderExposition } from '../exposition/render.js';
import type { Schedule } from '../sampling/schedule.js';
import { renderReport } from '../view/layouts.js';
import { choosePaths, Links, PAGE_NAMES } from '../view/links.js';
import { createGuard, createHostGuard } from './guard.js';
import { healthOf } from './health.js';
import { PAGE_HEADERS, renderPage } from './site.js';
import type { Watcher } from './watcher.js';
import type { WebConfig } from './web-config.js';

const USUAL_SCRAPE_TIMEOUT_SECONDS = 10;
const LONGEST_SCRAPE_TIMEOUT_SECONDS = 3600;
/** Left for rendering and the network. */
const SCRAPE_MARGIN_SECONDS = 0.5;

export interface AppOptions {
  schedule: Schedule;
  metricsPath: string;
  watch: Watcher;
  currentConfig: () => WebConfig;
  allowedHosts: string[];
  log: Logger;
}

export function createApp(options: AppOptions): Express {
  const { schedule, metricsPath, watch, log } = options;
  const app = express().disable('x-powered-by').enable('strict routing').enable('case sensitive routing');

  // Probes carry no credentials, and learn nothing.
  app.get('/-/healthy', (_request, response) => sendText(response, 200, 'Healthy'));
  app.get('/-/ready', (_request, response) =>
    schedule.isReady ? sendText(response, 200, 'Ready') : sendText(response, 503, 'Taking the first sample'),
  );

  const hostGuard = createHostGuard(options.allowedHosts);
  const guard = createGuard(options.currentConfig);
  app.use(async (request, response, next) => {
    const refusal = hostGuard(request) ?? (await guard(request));
    if (refusal) sendText(response, ...refusal);
    else next();
  });

  // First, so that the metrics win any path that the operator gives them. In a route, these characters have a meaning.
  app.get(metricsPath.replace(/[:+()*]/g, '\\$&'), metricsRoute(options));
  const paths = choosePaths(metricsPath);
  const links = new Links(paths);
  for (const name of PAGE_NAMES) {
    app.get(paths[name], async (request, response) => {
      const { status, body } = await renderPage(name, queryOf(request), links, watch);
      sendBody(request, response.status(status).set(PAGE_HEADERS), 'text/html; charset=utf-8', body);
    });
  }
  app.get('/report.json', async (request, response) => {
    const json = renderReport(await watch.latest(), { format: 'json', brief: queryOf(request).has('brief') });
    sendBody(request, response, 'application/json', json);
  });
  app.get('/health', async (request, response) => {
    const { audit } = await watch.latest();
    sendText(response.set('Cache-Control', 'no-store'), ...healthOf(audit, queryOf(request).get('profile')));
  });

  app.use((_request, response) => sendText(response, 404, `Not found. The metrics are at ${metricsPath}`));
  app.use(((error: Error, _request, response, next) => {
    log.error('Request failed', { error: error.message });
    if (response.headersSent) next(error);
    else sendText(response, 500, 'Internal error');
  }) satisfies ErrorRequestHandler);
  return app;
}

function metricsRoute({ schedule, watch }: AppOptions): RequestHandler {
  return async (request, response) => {
    const query = queryOf(request);
    const collectors = selectCollectors(schedule.collectors, query);
    if (typeof collectors === 'string') return sendText(response, 400, collectors);
    const isAll = collectors.length === schedule.collectors.length;
    // Findings are worked out on every collector, whichever were asked for.
    const isDue = watch.mustJudgeScrape();
    const isWhole = isAll || isDue;
    const sampled = await schedule.scrape(isWhole ? schedule.collectors : collectors, scrapeLimitMs(request));
    if (response.destroyed) return;
    if (isWhole) watch.recent.noteScrape();
    const extra = [...watch.seriesFor(isWhole ? sampled : undefined, isDue), ...(watch.notifier?.series ?? [])];
    const snapshot = isAll ? sampled : schedule.snapshot(collectors);
    sendBody(request, response, CONTENT_TYPE, await renderExposition(snapshot, { isServer: true, extra }));
  };
}

function queryOf({ url }: Request): URLSearchParams {
  return new URLSearchParams(/\?.*/s.exec(url)?.[0]);
}

function sendBody(request: Request, response: Response, type: string, body: string | Buffer): void {
  // Express's `set` and `send` would reword the type.
  response.setHeader('Content-Type', type).vary('Accept-Encoding').set('Cache-Control', 'no-store');
  if (request.acceptsEncodings('gzip')) response.set('Content-Encoding', 'gzip').end(gzipSync(body, { level: 1 }));
  else response.end(body);
}

function sendText(response: Response, status: number, text: string, headers: Record<string, string> = {}): void {
  response
    .status(status)
    .set({ ...headers, 'X-Content-Type-Options': 'nosniff' })
    .type('text')
    .end(`${text}\n`);
}

/** The collectors asked for, or what is wrong with the request. */
function selectCollectors(enabled: Collector[], query: URLSearchParams): Collector[] | string {
  const wanted = query.getAll('collect[]');
  const excluded = query.getAll('exclude[]');
  if (wanted.length > 0 && excluded.length > 0) return 'Use collect[] or exclude[], not both';
  const names = enabled.map(({ name }) => name);
  const unknown = [...wanted, ...excluded].find((name) => !names.includes(name));
  if (unknown !== undefined)
    return `Unknown or disabled collector ${JSON.stringify(unknown)}. Enabled: ${names.join(', ')}`;
  return enabled.filter(({ name }) => (wanted.length > 0 ? wanted.includes(name) : !excluded.includes(name)));
}

function scrapeLimitMs({ headers }: Request): number {
  const stated = Number(headers['x-prometheus-scrape-timeout-seconds']);
  const seconds = stated > 0 ? Math.min(stated, LONGEST_SCRAPE_TIMEOUT_SECONDS) : USUAL_SCRAPE_TIMEOUT_SECONDS;
  return 1000 * (seconds > SCRAPE_MARGIN_SECONDS ? seconds - SCRAPE_MARGIN_SECONDS : seconds / 2);
}
