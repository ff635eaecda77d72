import type { Labels, Sample } from '../collectors/collector.js';
import type { Result, Snapshot } from '../sampling/snapshot.js';

/** The part of a snapshot that is about one profile, or about the host, arranged for looking things up. */
export class Figures {
  readonly results: Result[];
  private readonly samples: Sample[];

  constructor(
    snapshot: Snapshot,
    readonly profile: string | undefined,
  ) {
    this.results = snapshot.results.filter((result) => result.profile === profile);
    this.samples = this.results.flatMap((result) => result.samples);
  }

  all(name: string): { value: number; labels: Labels }[] {
    return this.samples.filter((sample) => sample.name === name).map(({ value, labels = {} }) => ({ value, labels }));
  }

  /** NaN where unknown, so that every comparison with it is false, as it is in an alerting rule. */
  get(name: string, wanted: Labels = {}): number {
    const matches = ({ labels }: { labels: Labels }): boolean =>
      Object.entries(wanted).every(([key, value]) => labels[key] === value);
    return this.all(name).find(matches)?.value ?? NaN;
  }
}
