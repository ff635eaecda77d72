import express, { type ErrorRequestHandler, type Express, type RequestHandler } from 'express';
import { judge } from '../checks/judge.js';
import { renderStatusPage, STATUS_POLICY } from '../output/status-page.js';
import { buildAudit } from '../report/model/build.js';
import { serveMetrics, type MetricsOptions } from './metrics.js';
import { sendBody, sendText } from './send.js';

export interface AppOptions extends MetricsOptions {
  guard: RequestHandler;
}

export function createApp(options: AppOptions): Express {
  const { schedule, metricsPath, guard, policy, log } = options;
  const app = express().disable('x-powered-by').disable('etag');

  // Probes carry no credentials, and learn nothing.
  app.get('/-/healthy', (_request, response) => sendText(response, 200, 'Healthy'));
  app.get('/-/ready', (_request, response) =>
    schedule.isReady ? sendText(response, 200, 'Ready') : sendText(response, 503, 'Taking the first sample'),
  );
  app.use(guard);

  app.get(/^/, serveMetrics(options));

  app.get('/', async (request, response) => {
    const snapshot = await schedule.scrape(schedule.collectors, 9500);
    const report = buildAudit(snapshot, judge(snapshot, policy));
    response.setHeader('Content-Security-Policy', STATUS_POLICY);
    sendBody(request, response, 'text/html; charset=utf-8', [Buffer.from(renderStatusPage(report, metricsPath))]);
  });

  app.use((_request, response) => sendText(response, 404, `Not found. The metrics are at ${metricsPath}`));
  app.use(((error: Error, _request, response, next) => {
    if (response.headersSent) return next(error);
    log.error({ error: error.message }, 'Request failed');
    sendText(response, 500, 'Internal error');
  }) satisfies ErrorRequestHandler);
  return app;
}
