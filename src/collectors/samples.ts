import { Failure } from '../system/failure.js';
import { spellOutControls } from '../system/text.js';
import type { Context, Labels, Sample } from './collector.js';

const MAX_LABEL_LENGTH = 512;

/** An `emit` that adds to this list. */
export function emitInto(samples: Sample[]): Context['emit'] {
  return (name, value, labels) => {
    if (!Number.isFinite(Number(value))) return;
    samples.push(labels ? { name, value: Number(value), labels: cleanLabels(labels) } : { name, value: Number(value) });
  };
}

function cleanLabels(labels: Labels): Labels {
  const clean: Labels = {};
  for (const [name, value] of Object.entries(labels)) {
    if (value.length > MAX_LABEL_LENGTH)
      throw new Failure('too_large', `a ${name} is over ${MAX_LABEL_LENGTH} characters long`);
    clean[name] = spellOutControls(value);
  }
  return clean;
}
