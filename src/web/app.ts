import express, { type ErrorRequestHandler, type Express, type RequestHandler } from 'express';
import { choosePaths, PAGE_NAMES } from '../view/links.js';
import { serveMetrics, type MetricsOptions } from './metrics.js';
import { sendBody, sendText } from './send.js';
import type { Site } from './site.js';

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
