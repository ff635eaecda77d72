const LINE = /^(\w+)(?:\{(.*)\})? (\S+)$/s;
const LABEL = /(\w+)="((?:\\.|[^"\\])*)"/gs;

/** Exposition text, parsed. Names lose their `hermes_fleet_` prefix. */
export class Metrics {
  constructor(text) {
    this.text = text;
    this.series = text
      .split('\n')
      .filter((line) => line && !line.startsWith('#'))
      .map((line) => {
        const [, name, labels = '', value] = LINE.exec(line);
        const unescape = (escaped) =>
          escaped.replace(/\\(.)/g, (_, character) => (character === 'n' ? '\n' : character));
        const pairs = [...labels.matchAll(LABEL)].map(([, key, escaped]) => [key, unescape(escaped)]);
        return { name: name.replace('hermes_fleet_', ''), labels: Object.fromEntries(pairs), value: Number(value) };
      });
  }

  all(name, labels = {}) {
    return this.series.filter(
      (one) => one.name === name && Object.entries(labels).every(([key, value]) => one.labels[key] === value),
    );
  }

  /** The value of the one series that matches, or undefined. */
  get(name, labels) {
    const found = this.all(name, labels);
    if (found.length > 1) throw new Error(`${found.length} series match ${name} ${JSON.stringify(labels)}`);
    return found[0]?.value;
  }

  /** Values by one label, such as { user: 3, tool: 2 }. */
  by(label, name, labels) {
    return Object.fromEntries(this.all(name, labels).map((one) => [one.labels[label], one.value]));
  }

  reason(collector, profile) {
    return this.all('collector_error', { collector, profile })[0]?.labels.reason;
  }

  /** Every failure, such as ['store/ada: corrupt']. */
  get failures() {
    return this.all('collector_error')
      .map(({ labels }) => `${labels.collector}/${labels.profile ?? 'host'}: ${labels.reason}`)
      .sort();
  }
}
