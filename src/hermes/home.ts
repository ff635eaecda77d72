import path from 'node:path';

/** The root of the fleet, by Hermes's own rule. HERMES_HOME names the current profile, which may be below the root. */
export function defaultRoot(env: NodeJS.ProcessEnv, userHome: string): string {
  const usual = path.join(userHome, '.hermes') + (env.HERMES_DATA_DIR_SUFFIX ?? '');
  const named = env.HERMES_HOME?.trim();
  if (!named) return usual;

  const home = path.resolve(expandTilde(named, userHome));
  if (isInside(usual, home)) return usual;
  const parent = path.dirname(home);
  return path.basename(parent) === 'profiles' ? path.dirname(parent) : home;
}

export function expandTilde(text: string, userHome: string): string {
  return text.replace(/^~(?=$|[/\\])/, () => userHome);
}

export function isInside(folder: string, candidate: string): boolean {
  return (candidate + path.sep).startsWith(folder + path.sep);
}
