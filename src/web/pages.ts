import type { RequestHandler } from 'express';
import type { Policy } from '../checks/policy.js';
import type { Sampler } from '../sampling/sampler.js';
import type { Schedule } from '../sampling/schedule.js';
import type { Site } from './page/site.js';
import { choosePaths, PAGE_NAMES } from './paths.js';
import { RecentSnapshot } from './recent-snapshot.js';
import { sendBody } from './send.js';

export interface PagesOptions {
  schedule: Schedule;
  sampler: Sampler;
  metricsPath: string;
  policy: Policy;
}

/** Serves the status page, the profiles' pages and the runbooks. It goes before the metrics route, to see the scrapes. */
export function servePages({ schedule, sampler, metricsPath, policy }: PagesOptions): RequestHandler {
  const paths = choosePaths(metricsPath);
  const recent = new RecentSnapshot(schedule, sampler);
  let site: Promise<Site> | undefined;

  return async (request, response, next) => {
    // A scrape with a query may have left collectors out.
    if (request.url === metricsPath) response.once('finish', () => recent.noteScrape());
    const name = PAGE_NAMES.find((candidate) => paths[candidate] === request.path);
    if (!name) return next();

    // A server that is only scraped never loads the pages' code.
    site ??= import('./page/site.js').then(({ Site }) => new Site(paths, policy, () => recent.get()));
    const query = new URLSearchParams(/\?.*/.exec(request.url)?.[0]);
    const { status, headers, body } = await (await site).answer(name, query);
    sendBody(request, response.status(status).set(headers), 'text/html; charset=utf-8', [body]);
  };
}
