import express, {
  type ErrorRequestHandler,
  type Express,
  type Request,
  type RequestHandler,
  type Response,
} from 'express';
import type { Logger } from 'pino';
import { policyPublisher } from '../checks/policy-publisher.js';
import type { Policy } from '../checks/policy.js';
import type { Collector } from '../collectors/collector.js';
import { CONTENT_TYPE } from '../exposition/family.js';
import { gzipPieces } from '../exposition/gzip.js';
import { renderSections } from '../exposition/render.js';
import { buildReport } from '../output/report.js';
import { renderStatusPage, STATUS_POLICY } from '../output/status-page.js';
import type { Schedule } from '../sampling/schedule.js';

const USUAL_SCRAPE_TIMEOUT_SECONDS = 10;
const LONGEST_SCRAPE_TIMEOUT_SECONDS = 3600;
/** Left for rendering and the network. */
const SCRAPE_MARGIN_SECONDS = 0.5;

export interface AppOptions {
  schedule: Schedule;
  metricsPath: string;
  guard: RequestHandler;
  policy: Policy;
  log: Logger;
}

export function createApp({ schedule, metricsPath, guard, policy, log }: AppOptions): Express {
  const publishPolicy = policyPublisher(policy, log);
  const app = express().disable('x-powered-by').disable('etag');

  // Probes carry no credentials, and learn nothing.
  app.get('/-/healthy', (_request, response) => sendText(response, 200, 'Healthy'));
  app.get('/-/ready', (_request, response) =>
    schedule.isReady ? sendText(response, 200, 'Ready') : sendText(response, 503, 'Taking the first sample'),
  );
  app.use(guard);

  // The path is the operator's text, so it is compared and never compiled as a route pattern.
  app.get(/^/, async (request, response, next) => {
    if (request.path !== metricsPath) return next();
    const collectors = selectCollectors(schedule.collectors, request);
    if (typeof collectors === 'string') return sendText(response, 400, collectors);
    const snapshot = await schedule.scrape(collectors, scrapeLimitMs(request));
    if (!response.destroyed)
      sendBody(
        request,
        response,
        CONTENT_TYPE,
        await renderSections(snapshot, { isServer: true, extra: publishPolicy(snapshot) }),
      );
  });

  app.get('/', async (request, response) => {
    const report = buildReport(await schedule.scrape(schedule.collectors, scrapeLimitMs(request)), policy);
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

function sendBody(request: Request, response: Response, type: string, pieces: Buffer[]): void {
  response.setHeader('Content-Type', type).setHeader('Vary', 'Accept-Encoding').setHeader('Cache-Control', 'no-store');
  if (request.acceptsEncodings('gzip')) response.setHeader('Content-Encoding', 'gzip').end(gzipPieces(pieces));
  else response.end(Buffer.concat(pieces));
}

function sendText(response: Response, status: number, text: string): void {
  response.status(status).type('text/plain').setHeader('X-Content-Type-Options', 'nosniff').send(`${text}\n`);
}
