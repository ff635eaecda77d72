import fs from 'node:fs';
import { z } from 'zod';
import { SEVERITIES } from '../../checks/finding.js';
import { errorCode } from '../../system/failure.js';
import { decodeText, MIB } from '../../system/files.js';
import { UsageError } from '../../system/usage-error.js';
import { asMapping } from '../../system/values.js';
import { FORMAT_VERSION } from '../../audit/audit.js';
import type { Figure } from '../../audit/figure.js';
import { FIGURES, ROOT_FIGURES } from '../../audit/figures.js';

/** Reading a saved report of any version. The first release's has no `format_version`, and counts as version 1. */

export const MAX_REPORT_BYTES = 128 * MIB;

const time = z.number().min(0).max(1e11);
const labels = z.record(z.string(), z.string());
const place = { root: z.string().nullable(), profile: z.string().nullable() };
const series = z.array(z.object({ ...place, name: z.string(), labels, value: z.number(), at: time }));
const lastKnown = z.record(z.string(), z.object({ value: z.union([z.number(), z.string()]), at: time }));

/** A figure that an older report lacks is unknown. */
function figuresOf(figures: Record<string, Figure>): object {
  const typed = Object.entries(figures).map(([key, { unit }]) => [
    key,
    (unit === 'text' ? z.string() : z.number()).nullish(),
  ]);
  return Object.fromEntries(typed) as object;
}

const firstFinding = z.object({
  alert: z.string(),
  severity: z.enum(SEVERITIES),
  critical: z.boolean(),
  profile: place.profile,
  summary: z.string(),
  next_step: z.string().default(''),
});
const firstProfile = z.object({ profile: z.string(), ...figuresOf(FIGURES) });
const firstVersion = z.object({
  format_version: z.undefined().optional(),
  generated_at: time,
  hermes_version: z.string().nullable(),
  commits_behind: z.number().nullable(),
  profiles: z.array(firstProfile),
  findings: z.array(firstFinding),
});

const findings = z.array(
  firstFinding.extend({
    root: place.root,
    labels,
    as_of: time.optional(),
    accepted: z.object({ reason: z.string().nullable(), until: z.string().nullable() }).optional(),
    baseline: series.optional(),
  }),
);
const profile = firstProfile.extend({ root: z.string(), last_known: lastKnown });
const secondVersion = z.object({
  format_version: z.literal(2),
  generated_at: time,
  hostname: z.string(),
  only_profile: z.string().optional(),
  roots: z.array(z.object({ root: z.string(), path: z.string(), last_known: lastKnown, ...figuresOf(ROOT_FIGURES) })),
  profiles: z.array(profile),
  findings,
  accepted: findings,
  for_next_report: z.object({ series, absent: z.array(profile.extend({ removed_at: time.nullable(), findings })) }),
});

export type FirstVersion = z.infer<typeof firstVersion>;
export type SecondVersion = z.infer<typeof secondVersion>;
export type Saved = FirstVersion | SecondVersion;

/** Undefined if there is no such file. */
export function readSaved(file: string): Saved | undefined {
  const refuse = (problem: string): never => {
    throw new UsageError(`${file} ${problem}. It was left as it is; name another file, or remove it to start afresh`);
  };
  let bytes: Buffer;
  try {
    const stats = fs.statSync(file);
    if (!stats.isFile()) throw new UsageError(`${file} is not a regular file`);
    if (stats.size > MAX_REPORT_BYTES) refuse(`is over the limit of ${MAX_REPORT_BYTES / MIB} MiB for a saved report`);
    bytes = fs.readFileSync(file);
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    throw error instanceof UsageError ? error : new UsageError(`cannot read ${file} (${errorCode(error) ?? 'error'})`);
  }
  return parseSaved(bytes, refuse);
}

function parseSaved(bytes: Uint8Array, refuse: (problem: string) => never): Saved {
  if (bytes.length === 0) refuse('is empty, and no saved report');
  let json: unknown;
  try {
    json = JSON.parse(decodeText(bytes));
  } catch (error) {
    refuse(
      error instanceof SyntaxError
        ? 'is no saved report, or a damaged one: it is not valid JSON'
        : 'is not UTF-8 text, as a saved report must be',
    );
  }
  const { format_version: version, generated_at: madeAt } = asMapping(json);
  if (madeAt === undefined) refuse('is JSON, but no report of this exporter');
  if (typeof version === 'number' && version > FORMAT_VERSION)
    refuse(`was saved by a newer release, in format ${version}, and this one reads up to format ${FORMAT_VERSION}`);
  const { data, error } = (version === undefined ? firstVersion : secondVersion).safeParse(json);
  return (
    data ??
    refuse(`is a damaged report: ${z.core.toDotPath(error.issues[0]?.path ?? [])} is missing or of the wrong type`)
  );
}
