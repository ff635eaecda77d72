import { createHash } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { isIP, type AddressInfo, type Socket } from 'node:net';
import { hostname } from 'node:os';
import { TLSSocket } from 'node:tls';
import bcrypt from 'bcryptjs';
import QuickLRU from 'quick-lru';
import { oneLine } from '../system/text.js';
import type { WebConfig } from './web-config.js';

type Refusal = [status: number, text: string, headers?: Record<string, string>];

/** Lets a request pass only with the credentials that the current web config asks for. */
export function createGuard(
  currentConfig: () => WebConfig,
): (request: IncomingMessage) => Promise<Refusal | undefined> {
  const results = new QuickLRU<string, Promise<boolean>>({ maxSize: 100 });

  async function isKnownUser(users: WebConfig['users'], authorization = ''): Promise<boolean> {
    const credentials = Buffer.from(/^Basic +(\S+)$/i.exec(authorization)?.[1] ?? '', 'base64').toString();
    const colon = credentials.indexOf(':');
    if (colon < 0) return false;
    const own = users.get(credentials.slice(0, colon));
    // An unknown user costs a hash too, so that timing does not tell which names exist.
    const [hash = ''] = own === undefined ? users.values() : [own];
    const key = createHash('sha256').update(hash).update(credentials).digest('hex');
    const result = results.get(key) ?? bcrypt.compare(credentials.slice(colon + 1), hash);
    results.set(key, result);
    return (await result) && own !== undefined;
  }

  return async ({ socket, headers }) => {
    const { clientCertificates, users } = currentConfig();
    if (clientCertificates.ask && !hasAcceptableCertificate(socket, clientCertificates))
      return [403, 'A valid client certificate is needed'];
    if (users.size > 0 && !(await isKnownUser(users, headers.authorization)))
      return [401, 'Unauthorized', { 'WWW-Authenticate': 'Basic realm="hermes-fleet-exporter"' }];
    return undefined;
  };
}

/** Checked here and not in the handshake, so that health probes need no certificate. */
function hasAcceptableCertificate(socket: Socket, policy: WebConfig['clientCertificates']): boolean {
  if (!(socket instanceof TLSSocket) || Object.keys(socket.getPeerCertificate()).length === 0) return !policy.require;
  return socket.authorized || !policy.verify;
}

/**
 * A web page can have its own name point at this server, and then read it. Such a request has that name as its Host.
 * The check is on for a loopback address, and for any once names are allowed.
 */
export function createHostGuard(allowed: string[]): (request: IncomingMessage) => Refusal | undefined {
  const plain = (name: string): string =>
    name
      .toLowerCase()
      .replace(/(?<=^[^:]*|\]):\d*$/, '')
      .replace(/^\[|\]$|\.$/g, '');
  const own = hostname();
  const names = new Set(['localhost', own, own.split('.')[0] ?? own, ...allowed].map(plain));
  return (request) => {
    const name = plain(request.headers.host ?? 'localhost');
    const isLoopback = /^(?:(?:::ffff:)?127\.|::1$)/.test((request.socket as ServedSocket).server.address().address);
    if (names.has(name) || isIP(name) || !(isLoopback || allowed.length > 0)) return undefined;
    return [
      403,
      `This server does not answer to the name ${oneLine(name)}. To allow it, add that name to --web.allowed-hosts`,
    ];
  };
}

type ServedSocket = Socket & { server: { address: () => AddressInfo } };
