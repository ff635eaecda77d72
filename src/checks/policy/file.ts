import * as z from 'zod';
import { unknownNameMessage, UsageError } from '../../system/usage-error.js';
import { asList, type Mapping } from '../../system/values.js';
import { narrowingLabels } from './acceptance.js';
import { canBeAccepted, CHECKS, findCheck, isPerProfile, THRESHOLDS } from '../catalogue/index.js';
import { ownLabels, shapeOf, type Check } from '../catalogue/language/check.js';
import { matches } from '../catalogue/language/expression.js';
import { labelValues } from './label-values.js';
import { ALL_ALERTS, splitName, type Acceptance, type Policy } from './policy.js';
import { parseUntil } from './until.js';
import { UNITS } from '../../system/units.js';

/** The policy's keys of a config file, in which every value is still text. Each message goes after the name of its place. */

const ONE_VALUE = 'must be one value';
const SECTION = 'must hold keys and values';

function refuse(context: z.RefinementCtx, message: string, ...path: string[]): never {
  context.addIssue({ code: 'custom', message, path });
  return z.NEVER;
}

const expected = (typed: unknown, what: string): string => `is ${JSON.stringify(typed)}: expected ${what}`;

const text = z.string({ error: ONE_VALUE }).trim().min(1, ONE_VALUE);
const section = <T extends z.ZodType>(value: T) => z.record(z.string(), value, { error: SECTION }).nullish();

/** Hermes's profile names are in lower case, however they are typed. */
export const profileName = (typed: string): string => typed.trim().replace(/[^/]*$/, (name) => name.toLowerCase());

const thresholds = (isOfProfile: boolean) =>
  section(text.nullable()).transform((given, context) => {
    const values = new Map<string, number>();
    for (const [key, typed] of Object.entries(given ?? {})) {
      const name = key.replaceAll('_', '-');
      const threshold = THRESHOLDS.get(name);
      if (!threshold) return refuse(context, unknownNameMessage('threshold', key, [...THRESHOLDS.keys()]));
      if (values.has(name)) return refuse(context, `sets ${name} twice`);
      if (isOfProfile && !isPerProfile(name))
        return refuse(context, `sets ${name}, which is not about a profile; put it under the top-level thresholds`);
      if (typed === null) continue;
      const { parse, example } = UNITS[threshold.unit];
      const value = parse(typed) ?? NaN;
      if (!Number.isFinite(value)) return refuse(context, expected(typed, `a value such as ${example}`), name);
      values.set(name, value);
    }
    return values;
  });

const profile = z.strictObject(
  {
    thresholds: thresholds(true),
    retired: z
      .stringbool({ error: ({ input }) => expected(input, 'true or false') })
      .nullish()
      .transform((retired) => retired ?? undefined),
  },
  {
    error(issue) {
      const [key] = issue.code === 'unrecognized_keys' ? issue.keys : [];
      if (key === undefined) return SECTION;
      if (THRESHOLDS.has(key)) return `sets ${key} directly; write thresholds: { ${key}: ... }`;
      return unknownNameMessage('key', key, ['thresholds', 'retired']);
    },
  },
);

const check = z
  .string({ error: ({ input }) => (input === undefined ? 'is missing; write "alert: NAME"' : ONE_VALUE) })
  .trim()
  .transform((typed, context) => {
    const names = CHECKS.map(({ alert }) => alert);
    return typed === ALL_ALERTS
      ? ALL_ALERTS
      : (findCheck(typed) ?? refuse(context, unknownNameMessage('alert', typed, names)));
  });

const entry = z
  .object(
    {
      alert: check,
      // A key that was left blank must not widen the acceptance to every profile.
      profile: z.union([text, z.array(text).min(1, ONE_VALUE)], { error: ONE_VALUE }).optional(),
      root: text.optional(),
      reason: text.nullish(),
      until: text
        .transform(
          (typed, context) =>
            parseUntil(typed) ?? refuse(context, expected(typed, 'a day such as 2027-03-01, with or without a time')),
        )
        .optional(),
    },
    { error: SECTION },
  )
  .catchall(text);

/** A bare name accepts that alert everywhere. A list of profiles is one acceptance for each. */
const acceptances = z
  .preprocess((given) => (typeof given === 'string' ? { alert: given } : given), entry)
  .transform(({ alert: check, profile, root, reason, until, ...rest }, context): Acceptance[] => {
    const forEachProfile = (common: Acceptance): Acceptance[] =>
      profile === undefined
        ? [common]
        : [profile].flat().map((name) => ({ ...common, ...splitName(profileName(name)) }));
    if (check === ALL_ALERTS) {
      const [label] = Object.keys(rest);
      if (label !== undefined) return refuse(context, unknownNameMessage('key', label, Object.keys(entry.shape)));
      if (!until) return refuse(context, 'accepts all alerts for ever; give it an until, or retire the profile');
      return forEachProfile({ alert: check, labels: {}, root, reason: reason ?? undefined, until });
    }
    const { alert } = check;
    if (!canBeAccepted(check))
      return refuse(context, `accepts ${alert}, which fires only when no exporter is there to publish the policy`);
    for (const [key, value] of Object.entries({ profile, root }))
      if (value !== undefined && !shapeOf(check).has(key))
        return refuse(context, `names a ${key}, and ${alert} is not about one`);
    return forEachProfile({ alert, labels: labelsOf(check, rest, context), root, reason: reason ?? undefined, until });
  });

function labelsOf(check: Check, given: Record<string, string>, context: z.RefinementCtx): Record<string, string> {
  const known = labelValues(check);
  const labels: Record<string, string> = {};
  for (const [name, value] of Object.entries(given)) {
    const allowed = known.get(name);
    if (!known.has(name))
      return refuse(context, unknownNameMessage('key', name, [...known.keys(), ...Object.keys(entry.shape)]));
    if (allowed && !allowed.includes(value)) return refuse(context, expected(value, allowed.join(' or ')), name);
    // A label that is the same on every such alert narrows nothing.
    if (narrowingLabels(check).includes(name) || !shapeOf(check).has(name)) labels[name] = value;
  }
  const own = Object.fromEntries(Object.entries(labels).filter(([name]) => !shapeOf(check).has(name)));
  if (check.levels.some((level) => matches(ownLabels(level), own))) return labels;
  return refuse(context, `can match nothing: ${check.alert} never has those labels together`);
}

const policy = z.object({
  thresholds: thresholds(false),
  profiles: section(z.preprocess((given) => given ?? {}, profile)).transform(
    (given) => new Map(Object.entries(given ?? {}).map(([name, own]) => [profileName(name), own])),
  ),
  accept: z.preprocess(asList, z.array(acceptances)).transform((lists) => lists.flat()),
});

export const POLICY_KEYS = Object.keys(policy.shape);

export function parsePolicy({ thresholds, profiles, accept }: Mapping, file: string): Policy {
  const { data, error } = policy.safeParse({ thresholds, profiles, accept });
  if (data) return data;
  throw new UsageError(error.issues.map(({ path, message }) => `${placeOf(path)} in ${file} ${message}`).join('; '));
}

/** Such as "profiles.ada.retired", or "until of entry 2 of accept". */
function placeOf(path: PropertyKey[]): string {
  const [top, position, key] = path.map(String);
  if (top !== 'accept') return path.join('.');
  return `${key === undefined ? '' : `${key} of `}entry ${Number(position) + 1} of accept`;
}
