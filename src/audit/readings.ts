import { OTHER_READERS, STORE_COLLECTORS } from '../checks/catalogue/language/metrics.js';
import { isOld } from '../checks/judge/sight.js';
import type { Labels, Notes, Sample } from '../collectors/collector.js';
import type { MetricName } from '../collectors/index.js';
import { placeKey, type Place, type Result, type Snapshot } from '../sampling/snapshot.js';
import { sum } from '../system/values.js';

/** What a snapshot holds about one profile, one root or the host, arranged for looking things up. */
export class Readings {
  private readonly samples = new Map<string, Required<Sample>[]>();

  constructor(
    private readonly snapshot: Snapshot,
    private readonly results: Result[],
  ) {
    for (const { name, value, labels = {} } of results.flatMap(({ samples }) => samples)) {
      const sample = { name, value, labels };
      if (!this.samples.get(name)?.push(sample)) this.samples.set(name, [sample]);
    }
  }

  get takenAt(): number {
    return this.snapshot.takenAt;
  }

  get notes(): Notes {
    return Object.assign({}, ...this.results.map(({ notes }) => notes)) as Notes;
  }

  all(name: MetricName, wanted: Labels = {}): Required<Sample>[] {
    const pairs = Object.entries(wanted);
    return (this.samples.get(name) ?? []).filter(({ labels }) => pairs.every(([key, value]) => labels[key] === value));
  }

  /** The sum of the samples that have these labels, which is most often just one. */
  value(name: MetricName, wanted?: Labels): number | undefined {
    const found = this.all(name, wanted);
    return found.length > 0 ? sum(found.map(({ value }) => value)) : undefined;
  }

  label(name: MetricName, label: string): string | undefined {
    return this.all(name).find(({ value }) => value === 1)?.labels[label];
  }

  /** When the collector's figures were read, if they are being held from long ago. */
  heldSince(collector: string): number | undefined {
    const held = this.results.find((one) => one.collector === collector && isOld(one, this.snapshot));
    return held?.oldestAt ?? held?.succeededAt;
  }

  hasAnswered(collector: string): boolean {
    return this.results.some((one) => one.collector === collector && !one.fault && !isOld(one, this.snapshot));
  }

  /** Whether a figure that this collector omits is really gone. A missing store may come back, so it counts as unseen. */
  hasLooked(collector: string): boolean {
    if (!this.hasAnswered(collector)) return false;
    if (![...STORE_COLLECTORS, ...OTHER_READERS].includes(collector)) return true;
    return (this.value('store_size_bytes') ?? this.value('messages')) !== undefined;
  }
}

export type ReadingsOf = (place: Place) => Readings;

export function indexReadings(snapshot: Snapshot): ReadingsOf {
  const results = new Map<string, Result[]>();
  for (const result of snapshot.results) {
    const key = placeKey(result);
    if (!results.get(key)?.push(result)) results.set(key, [result]);
  }
  const arranged = new Map([...results].map(([key, own]) => [key, new Readings(snapshot, own)]));
  return (place) => arranged.get(placeKey(place)) ?? new Readings(snapshot, []);
}
