import type { Finding } from '../../checks/finding.js';
import type { Place } from '../../audit/readings.js';
import type { Paths } from '../paths.js';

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
