import { Counter, Gauge, Registry } from 'prom-client';
import type { MetricDefinition } from '../collectors/collector.js';
import type { Series } from '../sampling/series.js';

export const CONTENT_TYPE = Registry.PROMETHEUS_CONTENT_TYPE;

/** Turns the series of one metric into text. One call must end before the next begins. */
export class Family {
  /** Its HELP and TYPE lines, once something has been rendered. */
  header = '';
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

  /** One line for each series, with no header. */
  async render(series: Series[]): Promise<string> {
    // prom-client tells series apart by joining their labels with commas, so those that hold one go alone.
    const hasComma = ({ labels }: Series): boolean => Object.values(labels).some((value) => value.includes(','));
    const alone = series.filter(hasComma);
    let text = '';
    for (const batch of [series.filter((one) => !alone.includes(one)), ...alone.map((one) => [one])]) {
      if (batch.length === 0) continue;
      this.metric.reset();
      for (const { labels, value } of batch) {
        if (this.metric instanceof Gauge) this.metric.set(labels, value);
        else this.metric.inc(labels, value);
      }
      const whole = await this.registry.getSingleMetricAsString(this.name);
      const start = whole.indexOf('\n', whole.indexOf('\n') + 1) + 1;
      this.header ||= whole.slice(0, start);
      text += `${whole.slice(start)}\n`;
    }
    return text;
  }
}
