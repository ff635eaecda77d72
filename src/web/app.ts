import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { policyPublisher } from '../checks/policy-series.js';
import type { Logger } from '../cli/log.js';
import type { Collector } from '../collectors/collector.js';
import { CONTENT_TYPE, renderExposition } from '../exposition/render.js';
import type { Schedule } from '../sampling/schedule.js';
import { choosePaths, PAGE_NAMES, type PageName } from '../view/links.js';
import { createGuard, createHostGuard } from './guard.js';
import { sendBody, sendText } from './send.js';
import type { Site } from './site.js';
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

type Route = (request: IncomingMessage, response: ServerResponse, query: URLSearchParams) => void | Promise<void>;

export function createApp(options: AppOptions): RequestListener {
  const { schedule, metricsPath, watch, log } = options;
  const [guard, hostGuard] = [createGuard(options.currentConfig), createHostGuard(options.allowedHosts)];
  // Probes carry no credentials, and learn nothing.
  const probes = new Map<string, Route>([
    ['/-/healthy', (_request, response) => sendText(response, 200, 'Healthy')],
    [
      '/-/ready',
      (_request, response) =>
        schedule.isReady ? sendText(response, 200, 'Ready') : sendText(response, 503, 'Taking the first sample'),
    ],
  ]);
  // The metrics come last, so that they win any path that the operator gives them.
  const routes = new Map([
    ...probes,
    ...pageRoutes(options),
    ['/report.json', reportRoute(watch)],
    [metricsPath, metricsRoute(options)],
  ]);

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    // A proxy may send the whole URL.
    const [path = '', query] = (request.url ?? '').replace(/^https?:\/\/[^/]*/, '').split(/\?(.*)/s);
    const refusal = probes.has(path) ? undefined : (hostGuard(request) ?? (await guard(request)));
    const route = request.method === 'GET' || request.method === 'HEAD' ? routes.get(path) : undefined;
    if (refusal) sendText(response, ...refusal);
    else if (route) await route(request, response, new URLSearchParams(query));
    else sendText(response, 404, `Not found. The metrics are at ${metricsPath}`);
  }

  return (request, response) =>
    void answer(request, response).catch((error: unknown) => {
      log.error('Request failed', { error: (error as Error).message });
      if (response.headersSent) response.destroy();
      else sendText(response, 500, 'Internal error');
    });
}

function pageRoutes({ watch, metricsPath }: AppOptions): [string, Route][] {
  const paths = choosePaths(metricsPath);
  let site: Promise<Site> | undefined;
  const routeOf =
    (name: PageName): Route =>
    async (request, response, query) => {
      // A server that is only scraped never loads the pages' code.
      site ??= import('./site.js').then((loaded) => new loaded.Site(paths, watch));
      const { status, headers, body } = await (await site).answer(name, query);
      response.setHeaders(new Map(Object.entries(headers))).statusCode = status;
      sendBody(request, response, 'text/html; charset=utf-8', body);
    };
  return PAGE_NAMES.map((name) => [paths[name], routeOf(name)]);
}

function reportRoute(watch: Watcher): Route {
  return async (request, response, query) => {
    const { renderReport } = await import('../view/layouts.js');
    const json = renderReport(await watch.latest(), { format: 'json', brief: query.has('brief') });
    sendBody(request, response, 'application/json', json);
  };
}

function metricsRoute({ schedule, watch, log }: AppOptions): Route {
  const publishPolicy = policyPublisher(watch.policy, log);
  return async (request, response, query) => {
    const collectors = selectCollectors(schedule.collectors, query);
    if (typeof collectors === 'string') return sendText(response, 400, collectors);
    const snapshot = await schedule.scrape(collectors, scrapeLimitMs(request));
    if (response.destroyed) return;
    // A scrape with a query may have left collectors out.
    if (query.size === 0) watch.recent.noteScrape();
    const extra = [publishPolicy(snapshot), watch.notifier?.series ?? []];
    sendBody(request, response, CONTENT_TYPE, renderExposition(snapshot, { isServer: true, extra }));
  };
}

/** The collectors asked for, or what is wrong with the request. */
function selectCollectors(enabled: Collector[], query: URLSearchParams): Collector[] | string {
  const [wanted, excluded] = [query.getAll('collect[]'), query.getAll('exclude[]')];
  if (wanted.length > 0 && excluded.length > 0) return 'Use collect[] or exclude[], not both';
  const names = enabled.map(({ name }) => name);
  const unknown = [...wanted, ...excluded].find((name) => !names.includes(name));
  if (unknown !== undefined)
    return `Unknown or disabled collector ${JSON.stringify(unknown)}. Enabled: ${names.join(', ')}`;
  return enabled.filter(({ name }) => (wanted.length > 0 ? wanted.includes(name) : !excluded.includes(name)));
}

function scrapeLimitMs({ headers }: IncomingMessage): number {
  const stated = Number(headers['x-prometheus-scrape-timeout-seconds']);
  const seconds = stated > 0 ? Math.min(stated, LONGEST_SCRAPE_TIMEOUT_SECONDS) : USUAL_SCRAPE_TIMEOUT_SECONDS;
  return 1000 * (seconds > SCRAPE_MARGIN_SECONDS ? seconds - SCRAPE_MARGIN_SECONDS : seconds / 2);
}
