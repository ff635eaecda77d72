import type { Finding } from '../checks/judge/finding.js';
import type { Place } from '../sampling/snapshot.js';

const USUAL_PATHS = { fleet: '/', profile: '/profile', runbooks: '/runbooks' };
const SPARE_PATH = '/status';

export type PageName = keyof typeof USUAL_PATHS;
export type Paths = Record<PageName | 'metrics', string>;

export const PAGE_NAMES = Object.keys(USUAL_PATHS) as PageName[];

/** The metrics keep their path, and a page that wanted it moves. Pages are all one level deep, so they share relative links. */
export function choosePaths(metrics: string): Paths {
  const taken = PAGE_NAMES.find((name) => USUAL_PATHS[name] === metrics);
  return { ...USUAL_PATHS, ...(taken && { [taken]: SPARE_PATH }), metrics };
}

/** Every link is relative, so that the pages work behind a proxy's prefix. */
export class Links {
  constructor(private readonly paths: Paths) {}

  to(name: keyof Paths, query: Record<string, string | null | undefined> = {}): string {
    const given = Object.entries(query).flatMap(([key, value]): [string, string][] => (value ? [[key, value]] : []));
    return `.${this.paths[name]}${given.length > 0 ? '?' : ''}${new URLSearchParams(given).toString()}`;
  }

  profile({ root, profile }: Place): string {
    return this.to('profile', { root, profile });
  }

  steps({ alert, root, profile, labels }: Finding): string {
    return this.to('runbooks', { alert, root, profile, job_id: labels.job_id });
  }
}
