import express, { type ErrorRequestHandler, type Express, type RequestHandler } from 'express';
import { serveMetrics, type MetricsOptions } from './metrics.js';
import { servePages, type PagesOptions } from './pages.js';
import { sendText } from './send.js';

export interface AppOptions extends MetricsOptions, PagesOptions {
  guard: RequestHandler;
}

export function createApp(options: AppOptions): Express {
  const { schedule, metricsPath, guard, log } = options;
  const app = express().disable('x-powered-by').disable('etag');

  // Probes carry no credentials, and learn nothing.
  app.get('/-/healthy', (_request, response) => sendText(response, 200, 'Healthy'));
  app.get('/-/ready', (_request, response) =>
    schedule.isReady ? sendText(response, 200, 'Ready') : sendText(response, 503, 'Taking the first sample'),
  );
  app.use(guard);

  app.get(/^/, servePages(options), serveMetrics(options));

  app.use((_request, response) => sendText(response, 404, `Not found. The metrics are at ${metricsPath}`));
  app.use(((error: Error, _request, response, next) => {
    if (response.headersSent) return next(error);
    log.error({ error: error.message }, 'Request failed');
    sendText(response, 500, 'Internal error');
  }) satisfies ErrorRequestHandler);
  return app;
}
