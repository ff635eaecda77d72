import fs from 'node:fs';
import * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import { findCheck } from '../checks/catalogue/index.js';
import { SEVERITIES, shapeOf, type Check } from '../checks/catalogue/language/check.js';
import type { Remembered } from '../checks/judge/finding.js';
import { withoutJobName } from '../checks/judge/judge.js';
import type { Trail } from '../checks/catalogue/language/trails.js';
import type { Place, RootState, Snapshot } from '../sampling/snapshot.js';
import { errorCode } from '../system/failure.js';
import { decodeText, MIB } from '../system/files.js';
import { UsageError } from '../system/usage-error.js';
import { asMapping, nestsTooDeep, type Mapping } from '../system/values.js';
import { FORMAT_VERSION } from './audit.js';
import { knownOf } from './build.js';
import type { Earlier } from './compare.js';
import type { Figure } from './figure.js';
import { FIGURES, ROOT_FIGURES } from './figures.js';

/** Reads a saved report of any format as an earlier point. One with no `format_version` is of format 1. */

export const MAX_REPORT_BYTES = 128 * MIB;

const time = z.number().min(0).max(1e11);
const labels = z.record(z.string(), z.string());
const place = { root: z.string().nullable(), profile: z.string().nullable() };
const step = z.tuple([z.number(), z.number()]);
const series = z.array(
  z.object({ ...place, name: z.string(), labels, value: z.number(), at: time, before: z.array(step).optional() }),
);
const lastKnown = z.record(z.string(), z.object({ value: z.union([z.number(), z.string()]), at: time }));

/** A figure that an older report lacks is unknown. */
function figuresIn(figures: Record<string, Figure>): object {
  return Object.fromEntries(
    Object.entries(figures).map(([key, { unit }]) => [key, (unit === 'text' ? z.string() : z.number()).nullish()]),
  );
}

const firstFinding = z.object({
  alert: z.string(),
  severity: z.enum(SEVERITIES),
  critical: z.boolean(),
  profile: place.profile,
  summary: z.string(),
  next_step: z.string(),
});
const firstProfile = z.object({ profile: z.string(), ...figuresIn(FIGURES) });
const firstFormat = z.object({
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
    since: time.optional(),
    value: z.number().nullish(),
    threshold: z.number().nullish(),
    commands: z.array(z.object({ run: z.string(), changes: z.boolean() })).optional(),
    size_when_new: z.number().optional(),
    as_of: time.optional(),
    accepted: z.object({ reason: z.string().nullable(), until: z.string().nullable() }).optional(),
    baseline: series.optional(),
  }),
);
const profile = firstProfile.extend({ root: z.string(), last_known: lastKnown });
const secondFormat = z.object({
  format_version: z.literal(2),
  generated_at: time,
  hostname: z.string(),
  only_profile: z.string().optional(),
  roots: z.array(z.object({ root: z.string(), path: z.string(), last_known: lastKnown, ...figuresIn(ROOT_FIGURES) })),
  profiles: z.array(profile),
  findings,
  accepted: findings,
  unseen: z.array(z.object({ ...place, reason: z.string() })).optional(),
  for_next_report: z.object({
    series,
    absent: z.array(profile.extend({ removed_at: time.nullable(), findings })),
    findings: findings.optional(),
  }),
});

type SecondFormat = z.infer<typeof secondFormat>;
export type Saved = z.infer<typeof firstFormat> | SecondFormat;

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
  if (bytes.length === 0) refuse('is empty, and no saved report');
  let json: unknown;
  try {
    const text = decodeText(bytes);
    json = nestsTooDeep(text) ? undefined : JSON.parse(text);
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
  const { data, error } = (version === undefined ? firstFormat : secondFormat).safeParse(json);
  return (
    data ?? refuse(`is a damaged report: ${toDotPath(error.issues[0]?.path ?? [])} is missing or of the wrong type`)
  );
}

type Roots = Pick<RootState, 'name' | 'path'>[];

/** Today's name of each saved root: that of the same folder, or else its own, as when a home was moved. */
function namesToday(saved: SecondFormat, roots: Roots): Map<string, string | undefined> {
  const unclaimed = roots.filter(({ path }) => !saved.roots.some((root) => root.path === path));
  const today = ({ root, path }: SecondFormat['roots'][number]): string | undefined =>
    (roots.find((one) => one.path === path) ?? unclaimed.find(({ name }) => name === root))?.name;
  return new Map(saved.roots.map((one) => [one.root, today(one)]));
}

/** A report of format 1 does not say which root it is of. */
export function isOfOtherFleet(saved: Saved, roots: Roots): saved is SecondFormat {
  return saved.format_version !== undefined && ![...namesToday(saved, roots).values()].some(Boolean);
}

/** The saved report as an earlier point, with its roots under today's names. */
export function toEarlier(given: Saved, snapshot: Snapshot): Earlier {
  const saved = given.format_version === undefined ? upgrade(given, snapshot) : given;
  const { generated_at: at, for_next_report: kept } = saved;
  const names = namesToday(saved, snapshot.roots);
  const isTaken = (name: string): boolean => names.has(name) && snapshot.roots.some((root) => root.name === name);
  const rename = <T extends Place>(one: T): T =>
    one.root ? { ...one, root: names.get(one.root) ?? (isTaken(one.root) ? `former-${one.root}` : one.root) } : one;
  const remembered = [
    ...saved.findings,
    ...saved.accepted,
    ...(kept.findings ?? []),
    ...kept.absent.flatMap((row) => row.findings),
  ].map(
    ({
      next_step,
      commands,
      as_of = at,
      since = as_of,
      value = null,
      threshold = null,
      baseline,
      ...rest
    }): Remembered => {
      // A step from before commands were kept apart may act on another home, so it is not repeated.
      const next = commands ? next_step.split('`').map((part) => commands.find(({ run }) => run === part) ?? part) : [];
      return withoutJobName(rename({ ...rest, next, as_of, since, value, threshold, baseline: baseline?.map(rename) }));
    },
  );
  const rows = [
    ...[...saved.roots, ...saved.profiles].map((row) => knownOf(row, at)),
    ...kept.absent.map((row) => ({ ...knownOf(row, at), removed_at: row.removed_at })),
  ];
  const trails = kept.series.map(({ at: time, value, before = [], ...one }): Trail => ({
    ...one,
    steps: [...before, [time, value]],
  }));
  const moved = saved.roots.filter(
    ({ root, path }) => names.get(root) && !snapshot.roots.some((one) => one.path === path),
  );
  return {
    at,
    past: { trails: trails.map(rename), findings: remembered, rows: rows.map(rename) },
    paused: saved.unseen?.filter(({ reason }) => reason === 'paused').map(rename) ?? [],
    only_profile: saved.only_profile,
    notices: [
      ...(saved.hostname === snapshot.hostname ? [] : [`The compared report was made on the host ${saved.hostname}.`]),
      ...moved.map(({ root, path }) => `In the compared report, the root ${root} was at ${path}.`),
    ],
  };
}

/** Format 1 is of one root. Of several, it is taken to be the one that has most of its profiles. */
function upgrade(saved: z.infer<typeof firstFormat>, { roots, hostname }: Snapshot): SecondFormat {
  const names = new Set(saved.profiles.map(({ profile: name }) => name));
  const overlaps = roots.map(({ profiles }) => profiles.filter(({ name }) => names.has(name)).length);
  const { name: root = '', path = '' } = roots[overlaps.indexOf(Math.max(...overlaps))] ?? {};
  const profiles = saved.profiles.map((row) => ({ ...row, root, last_known: {} }));
  const kept = profiles.flatMap((row) =>
    Object.entries<Figure>(FIGURES).flatMap(([key, { series: own }]) => {
      const value = (row as Mapping)[key];
      return own && typeof value === 'number'
        ? { root, profile: row.profile, ...own, value, at: saved.generated_at }
        : [];
    }),
  );
  const hasRoot = (check: Check | undefined): boolean => check !== undefined && shapeOf(check).has('root');
  return {
    format_version: 2,
    generated_at: saved.generated_at,
    hostname,
    roots: [{ ...saved, root, path, last_known: {} }],
    profiles,
    findings: saved.findings.map((one) => ({
      ...one,
      root: hasRoot(findCheck(one.alert)) ? root : null,
      labels: { severity: one.severity },
    })),
    accepted: [],
    for_next_report: { series: kept, absent: [] },
  };
}
