import { describeLockout } from './lockout.js';

export const REASONS = {
  permission:
    'A file cannot be read, or not safely, as this user. The exporter must run as the owner of the Hermes home, who must own the files in it.',
  missing: 'The Hermes home, or the file that a link points to, is gone.',
  empty: 'The store has 0 bytes, or no tables.',
  not_sqlite: 'The store is not a SQLite database.',
  corrupt: 'SQLite found damage in the store, on two separate connections.',
  busy: 'A writer left no safe moment to read.',
  paused: 'A pause file exists, or Hermes is maintaining the store.',
  needs_recovery:
    'A writer died and left a hot journal, or a WAL with no index. Hermes mends both when it next starts.',
  invalid: 'A file is malformed, or is not a regular file.',
  too_large: 'A file or folder is past one of the documented limits.',
  io: 'The operating system reported some other error.',
  timeout: 'The sample passed its deadline, and its process was killed.',
  crashed: 'The sampling process died, or met a fault in the exporter.',
  upstream: 'GitHub could not be reached, refused the request, or does not know the installed commit.',
} as const;

export type Reason = keyof typeof REASONS;

/** Why a figure is unknown. The message reaches logs and the status page, so it never quotes a file's content. */
export class Failure extends Error {
  constructor(
    readonly reason: Reason,
    message: string,
    /** The file that the operating system refused. */
    readonly deniedPath?: string,
  ) {
    super(message);
  }
}

const REASON_BY_ERRNO: Record<string, Reason> = {
  EACCES: 'permission',
  EPERM: 'permission',
  ENOENT: 'missing',
  EAGAIN: 'busy',
  EISDIR: 'invalid',
  ENOTDIR: 'invalid',
  ELOOP: 'invalid',
};

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** Drops the message of any foreign error, since a parser may quote a secret in it. */
export function toFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  const { name, code, syscall, path } = error as NodeJS.ErrnoException;
  if (!code || !syscall) return new Failure('crashed', `unexpected ${code ?? name}`);
  const reason = REASON_BY_ERRNO[code] ?? 'io';
  const message = `cannot read ${path ?? 'a file'} (${code})`;
  return reason === 'permission'
    ? new Failure(reason, `${message}; run the exporter as its owner`, path)
    : new Failure(reason, message);
}

/** As `toFailure`, for work on a home. Where its owner is refused too, the message blames the file, not the exporter. */
export function toFailureIn(home: string, error: unknown): Failure {
  const failure = toFailure(error);
  const lockout = failure.deniedPath && describeLockout(home, failure.deniedPath);
  return lockout ? new Failure('permission', lockout) : failure;
}

/** For optional reads: whatever cannot be read is undefined. */
export function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (toFailure(error).reason === 'crashed') throw error;
    return undefined;
  }
}
