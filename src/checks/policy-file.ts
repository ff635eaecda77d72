import * as z from 'zod';
import { unknownName, UsageError } from '../system/usage-error.js';
import { asList, isMapping, type Mapping } from '../system/values.js';
import { narrowingLabels } from './acceptance.js';
import { canBeAccepted, CHECKS, findCheck, isPerProfile, THRESHOLDS } from './catalogue/index.js';
import { ownLabels, shapeOf, type Check } from './check.js';
import { matches } from './expression.js';
import { labelValues } from './label-values.js';
import { splitName, type Acceptance, type Policy, type ProfilePolicy } from './policy.js';
import { parseDay, UNITS } from './units.js';

export const POLICY_KEYS = ['thresholds', 'profiles', 'accept'];

/** Reads the policy's keys from a config file, in which every value is still text. */
export function parsePolicy({ thresholds, profiles, accept }: Mapping, file: string): Policy {
  const named = entries(profiles, `profiles in ${file}`);
  return {
    thresholds: parseThresholds(thresholds, `thresholds in ${file}`, false),
    profiles: new Map(named.map(([name, value]) => [profileName(name), parseProfile(value, `profiles.${name}`, file)])),
    accept: asList(accept).flatMap((value, position) =>
      parseAcceptance(value, `entry ${position + 1} of accept in ${file}`),
    ),
  };
}

/** Hermes's profile names are in lower case, however they are typed. */
function profileName(typed: string): string {
  return typed.trim().replace(/[^/]*$/, (name) => name.toLowerCase());
}

function entries(value: unknown, place: string): [string, unknown][] {
  if (value === undefined || value === null) return [];
  if (!isMapping(value)) throw new UsageError(`${place} must hold keys and values`);
  return Object.entries(value);
}

function oneText(value: unknown, place: string): string {
  if (typeof value !== 'string' || !value.trim()) throw new UsageError(`${place} must be one value`);
  return value.trim();
}

function parseThresholds(section: unknown, place: string, isOfProfile: boolean): Map<string, number> {
  const values = new Map<string, number>();
  for (const [key, given] of entries(section, place)) {
    const name = key.replaceAll('_', '-');
    const threshold = THRESHOLDS.get(name);
    if (!threshold) throw unknownName(place, 'threshold', key, [...THRESHOLDS.keys()]);
    if (values.has(name)) throw new UsageError(`${place} sets ${name} twice`);
    if (isOfProfile && !isPerProfile(name))
      throw new UsageError(
        `${place} sets ${name}, which is not about a profile; put it under the top-level thresholds`,
      );
    if (given === null) continue;
    const { parse, example } = UNITS[threshold.unit];
    const value = parse(oneText(given, `${name} of ${place}`));
    if (value === undefined || !Number.isFinite(value))
      throw new UsageError(`${name} of ${place} is ${JSON.stringify(given)}: expected a value such as ${example}`);
    values.set(name, value);
  }
  return values;
}

function parseProfile(section: unknown, key: string, file: string): ProfilePolicy {
  const place = `${key} in ${file}`;
  const { thresholds, retired = null, ...rest } = Object.fromEntries(entries(section, place));
  const [stray] = Object.keys(rest);
  if (stray !== undefined && THRESHOLDS.has(stray))
    throw new UsageError(`${place} sets ${stray} directly; write thresholds: { ${stray}: ... }`);
  if (stray !== undefined) throw unknownName(place, 'key', stray, ['thresholds', 'retired']);
  const isRetired = z.stringbool().nullable().safeParse(retired);
  if (!isRetired.success)
    throw new UsageError(`retired of ${place} is ${JSON.stringify(retired)}: expected true or false`);
  return {
    thresholds: parseThresholds(thresholds, `${key}.thresholds in ${file}`, true),
    retired: isRetired.data ?? undefined,
  };
}

/** A bare name accepts that alert everywhere. A list of profiles is one acceptance for each. */
function parseAcceptance(entry: unknown, place: string): Acceptance[] {
  const given = Object.fromEntries(entries(typeof entry === 'string' ? { alert: entry } : entry, place));
  const { alert: typed, profile, root, reason, until, ...rest } = given;
  if (typed === undefined) throw new UsageError(`${place} names no alert; write "alert: NAME"`);
  const alert = oneText(typed, `alert of ${place}`);
  const check = findCheck(alert);
  if (!check)
    throw unknownName(
      place,
      'alert',
      alert,
      CHECKS.map((known) => known.alert),
    );
  if (!canBeAccepted(check))
    throw new UsageError(`${place} accepts ${alert}, which fires only when no exporter is there to publish the policy`);
  for (const [key, value] of Object.entries({ profile, root })) {
    if (value !== undefined && !shapeOf(check).has(key))
      throw new UsageError(`${place} names a ${key}, and ${alert} is not about one`);
  }

  const common = {
    alert,
    labels: parseLabels(check, rest, place),
    root: root === undefined ? undefined : oneText(root, `root of ${place}`),
    reason: reason === undefined || reason === null ? undefined : oneText(reason, `reason of ${place}`),
    until: until === undefined ? undefined : parseUntil(oneText(until, `until of ${place}`), place),
  };
  if (profile === undefined) return [common];
  // A key that was left blank must not widen the acceptance to every profile.
  const names = Array.isArray(profile) && profile.length > 0 ? (profile as unknown[]) : [profile];
  return names.map((name) => ({ ...common, ...splitName(profileName(oneText(name, `profile of ${place}`))) }));
}

function parseUntil(typed: string, place: string): Acceptance['until'] {
  const until = parseDay(typed);
  if (!until) throw new UsageError(`until of ${place} is ${JSON.stringify(typed)}: expected a day such as 2027-03-01`);
  return until;
}

function parseLabels(check: Check, given: Mapping, place: string): Record<string, string> {
  const known = labelValues(check);
  const labels: Record<string, string> = {};
  for (const [name, typed] of Object.entries(given)) {
    if (!known.has(name))
      throw unknownName(place, 'key', name, [...known.keys(), 'alert', 'profile', 'reason', 'until']);
    const [value, allowed] = [oneText(typed, `${name} of ${place}`), known.get(name)];
    if (allowed && !allowed.includes(value))
      throw new UsageError(`${name} of ${place} is ${JSON.stringify(value)}: expected ${allowed.join(' or ')}`);
    // A label that is the same on every such alert narrows nothing.
    if (narrowingLabels(check).includes(name) || !shapeOf(check).has(name)) labels[name] = value;
  }
  const own = Object.fromEntries(Object.entries(labels).filter(([name]) => !shapeOf(check).has(name)));
  if (!check.levels.some((level) => matches(ownLabels(level), own)))
    throw new UsageError(`${place} can match nothing: ${check.alert} never has those labels together`);
  return labels;
}
