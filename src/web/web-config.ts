import { X509Certificate } from 'node:crypto';
import path from 'node:path';
import { createSecureContext, type SecureContextOptions } from 'node:tls';
import * as z from 'zod';
import type { Logger } from '../cli/log.js';
import { errorCode, ifReadable } from '../system/failure.js';
import { isSettled, signature, statIfPresent } from '../system/files.js';
import { readOperatorFile, readOperatorYaml } from '../system/operator-file.js';
import { UsageError } from '../system/usage-error.js';

const TLS_VERSIONS = { TLS10: 'TLSv1', TLS11: 'TLSv1.1', TLS12: 'TLSv1.2', TLS13: 'TLSv1.3' } as const;
const CLIENT_POLICIES = {
  NoClientCert: { ask: false, require: false, verify: false },
  RequestClientCert: { ask: true, require: false, verify: false },
  RequireAnyClientCert: { ask: true, require: true, verify: false },
  VerifyClientCertIfGiven: { ask: true, require: false, verify: true },
  RequireAndVerifyClientCert: { ask: true, require: true, verify: true },
};

const keyOf = <Key extends string>(table: Record<Key, unknown>): z.ZodType<Key> => z.enum(Object.keys(table) as Key[]);

/** exporter-toolkit's format. A key that is not implemented is refused, so nobody relies on it. An empty section is none. */
const fileSchema = z.strictObject({
  tls_server_config: z
    .strictObject({
      cert_file: z.string(),
      key_file: z.string(),
      client_ca_file: z.string().optional(),
      client_auth_type: keyOf(CLIENT_POLICIES).optional(),
      min_version: keyOf(TLS_VERSIONS).optional(),
    })
    .nullish(),
  basic_auth_users: z
    .record(z.string(), z.string().regex(/^\$2[aby]\$(0[4-9]|[12]\d|3[01])\$[./A-Za-z0-9]{53}$/, 'not a bcrypt hash'))
    .nullish(),
});

export interface WebConfig {
  tls: SecureContextOptions | undefined;
  clientCertificates: (typeof CLIENT_POLICIES)['NoClientCert'];
  users: Map<string, string>;
}

/** TLS alone keeps nobody out, and neither does a client certificate that is optional or unverified. */
export function isOpen({ users, clientCertificates }: WebConfig): boolean {
  return users.size === 0 && !(clientCertificates.require && clientCertificates.verify);
}

export const OPEN_WEB_CONFIG: WebConfig = {
  tls: undefined,
  clientCertificates: CLIENT_POLICIES.NoClientCert,
  users: new Map(),
};

/** `onFile` is called with each file before it is read, so that the caller knows what to watch even after a failure. */
export function readWebConfig(file: string, onFile: (path: string) => void): WebConfig {
  onFile(file);
  const parsed = fileSchema.safeParse(readOperatorYaml(file));
  if (!parsed.success) {
    const problems = parsed.error.issues.map((issue) =>
      [issue.path.join('.'), issue.message].filter(Boolean).join(': '),
    );
    throw new UsageError(`${file}: ${problems.join('; ')}`);
  }
  const { tls_server_config: section, basic_auth_users: users } = parsed.data;
  if (users !== undefined && Object.keys(users ?? {}).length === 0)
    throw new UsageError(`${file}: basic_auth_users has no user; add one, or remove the key to serve anyone`);
  const config = { ...OPEN_WEB_CONFIG, users: new Map(Object.entries(users ?? {})) };
  if (!section) return config;

  const clientCertificates = CLIENT_POLICIES[section.client_auth_type ?? 'NoClientCert'];
  if (clientCertificates.verify ? !section.client_ca_file : section.client_ca_file && !clientCertificates.ask) {
    throw new UsageError(`${file}: client_ca_file and a client_auth_type that verifies go together`);
  }
  const read = (name: string): string => {
    const resolved = path.resolve(path.dirname(file), name);
    onFile(resolved);
    return readOperatorFile(resolved);
  };
  const tls = {
    cert: read(section.cert_file),
    key: read(section.key_file),
    ca: section.client_ca_file && read(section.client_ca_file),
    minVersion: TLS_VERSIONS[section.min_version ?? 'TLS12'],
  };
  checkUsable(file, tls);
  return { ...config, tls, clientCertificates };
}

/** Node takes an empty certificate, key or CA for none at all, and a CA of none trusts the public roots. */
function checkUsable(file: string, tls: { cert: string; key: string; ca: string | undefined }): void {
  try {
    for (const certificate of [tls.cert, tls.ca ?? tls.cert]) new X509Certificate(certificate);
    createSecureContext({ ...tls, key: tls.key || 'empty' });
  } catch (error) {
    throw new UsageError(`${file}: the certificate, key or CA cannot be used (${errorCode(error) ?? 'unknown error'})`);
  }
}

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
      config = next;
      loggedProblem = undefined;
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
