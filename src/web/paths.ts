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
