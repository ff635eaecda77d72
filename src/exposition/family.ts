import { Counter, Gauge, Registry } from 'prom-client';
import QuickLRU from 'quick-lru';
import type { MetricDefinition } from '../collectors/collector.js';
import type { Series } from '../sampling/series.js';

export const CONTENT_TYPE = Registry.PROMETHEUS_CONTENT_TYPE;

interface Keyed {
  one: Series;
  key: string;
  /** Its line up to the value, once that is known. */
  start: string | undefined;
}

/** Turns the series of one metric into text. One call must end before the next begins. */
export class Family {
  /** Its HELP and TYPE lines, once something has been rendered. */
  header = '';
  /** Values change far more often than labels, whose text is most of the work. */
  private readonly lineStarts = new QuickLRU<string, string>({ maxSize: 20_000 });
  private readonly registry = new Registry();
  private readonly metric: Counter | Gauge;

  constructor(
    private readonly name: string,
    { help, type, labels = {} }: MetricDefinition,
  ) {
    const labelNames = [...new Set(['root', 'profile', ...Object.keys(labels)])];
    const options = { name, help, labelNames, registers: [this.registry] };
    this.metric = type === 'counter' ? new Counter(options) : new Gauge(options);
  }

  /** A line for each series, in their order. */
  async render(series: Series[]): Promise<string[]> {
    const keyed = series.map((one) => {
      const key = JSON.stringify(one.labels);
      return { one, key, start: this.lineStarts.get(key) };
    });
    const unseen = keyed.filter(({ start }) => start === undefined);
    // prom-client tells series apart by joining their labels with commas, so those that hold one go alone.
    const hasComma = ({ one }: Keyed): boolean => Object.values(one.labels).some((value) => value.includes(','));
    for (const batch of [unseen.filter((item) => !hasComma(item)), ...unseen.filter(hasComma).map((item) => [item])])
      if (batch.length > 0) await this.learn(batch);
    return keyed.map(({ one, start = '' }) => `${start}${one.value}\n`);
  }

  /** Has prom-client write each series with the value 0, and keeps what comes before that. */
  private async learn(batch: Keyed[]): Promise<void> {
    this.metric.reset();
    for (const { one } of batch) this.metric.inc(one.labels, 0);
    const [help, type, ...lines] = (await this.registry.getSingleMetricAsString(this.name)).split('\n');
    this.header = `${help ?? ''}\n${type ?? ''}\n`;
    const keys = [...new Set(batch.map(({ key }) => key))];
    const starts = new Map(keys.map((key, position) => [key, lines[position]?.slice(0, -1) ?? '']));
    for (const item of batch) this.lineStarts.set(item.key, (item.start = starts.get(item.key) ?? ''));
  }
}
