import type { Logger } from '../cli/log.js';
import { ifReadable } from '../system/failure.js';
import { isSettled, signature, statIfPresent } from '../system/files.js';
import { UsageError } from '../system/usage-error.js';
import { isOpen, readWebConfig, type WebConfig } from './web-config.js';

/** Loads the web config, and returns a function that gives the latest valid one. A reload never weakens it. */
export function watchWebConfig(file: string, log: Logger): () => WebConfig {
  const watched = new Map<string, string | undefined>();
  const stateOf = (path: string): string | undefined => {
    const stats = ifReadable(() => statIfPresent(path));
    return !stats || isSettled(stats) ? signature(stats) : undefined;
  };
  const read = (): WebConfig => {
    watched.clear();
    return readWebConfig(file, (path) => watched.set(path, stateOf(path)));
  };

  let config = read();
  if (isOpen(config))
    log.warn('The web config names no users, so the server is open to whoever can reach it', { file });
  let loggedProblem: string | undefined;
  return () => {
    if ([...watched].every(([path, state]) => state !== undefined && state === stateOf(path))) return config;
    try {
      const next = read();
      refuseIfWeaker(config, next);
      [config, loggedProblem] = [next, undefined];
    } catch (error) {
      const { message } = error as Error;
      if (message !== loggedProblem) log.error('Keeping the last good web config', { error: message });
      loggedProblem = message;
    }
    return config;
  };
}

/** A file caught half-written is often valid, and says nothing of TLS or users. */
function refuseIfWeaker(old: WebConfig, next: WebConfig): void {
  if (!old.tls !== !next.tls) throw new UsageError('turning TLS on or off needs a restart');
  if (old.users.size > 0 && next.users.size === 0) throw new UsageError('removing the last user needs a restart');
  if (
    (['require', 'verify'] as const).some(
      (demand) => old.clientCertificates[demand] && !next.clientCertificates[demand],
    )
  ) {
    throw new UsageError('asking less of client certificates needs a restart');
  }
}
