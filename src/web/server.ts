import type { WebConfig } from './web-config.js';
import { UsageError } from '../system/usage-error.js';
import { errorCode } from '../system/failure.js';
import { isDeepStrictEqual } from 'node:util';
import type { AddressInfo } from 'node:net';
import https from 'node:https';
import http, { type RequestListener } from 'node:http';
import { once } from 'node:events';

export interface ListenAddress {
  /** Undefined for every interface. */
  host: string | undefined;
  port: number;
}

export interface Listening {
  url: string;
  close: () => void;
}

export async function listen(
  { host, port }: ListenAddress,
  currentConfig: () => WebConfig,
  app: RequestListener,
): Promise<Listening> {
  const isSecure = currentConfig().tls !== undefined;
  const server = isSecure ? createTlsServer(currentConfig, app) : http.createServer(app);
  // Longer than a usual scrape interval, so that Prometheus keeps its connection.
  server.keepAliveTimeout = 75_000;
  try {
    await once(server.listen({ host, port }), 'listening');
  } catch (error) {
    const cause =
      errorCode(error) === 'EADDRINUSE' ? 'the address is already in use' : (errorCode(error) ?? 'unknown error');
    throw new UsageError(`cannot listen on ${host ?? ''}:${port}: ${cause}; choose another with --web.listen-address`);
  }

  const bound = server.address() as AddressInfo;
  const name = host === undefined ? 'localhost' : bound.family === 'IPv6' ? `[${bound.address}]` : bound.address;
  return {
    url: `${isSecure ? 'https' : 'http'}://${name}:${bound.port}`,
    close() {
      server.close().closeAllConnections();
    },
  };
}

function createTlsServer(currentConfig: () => WebConfig, app: RequestListener): https.Server {
  let applied = currentConfig();
  const server = https.createServer({
    ...applied.tls,
    requestCert: applied.clientCertificates.ask,
    rejectUnauthorized: false,
  });

  function applyChanges(): void {
    const config = currentConfig();
    if (isDeepStrictEqual([config.tls, config.clientCertificates], [applied.tls, applied.clientCertificates])) return;
    applied = config;
    Object.assign(server, { requestCert: config.clientCertificates.ask }).setSecureContext(config.tls ?? {});
    // Their clients were verified against the old CA.
    server.closeAllConnections();
  }

  server.prependListener('connection', applyChanges);
  return server.on('request', (request, response) => {
    applyChanges();
    if (!request.socket.destroyed) app(request, response);
  });
}
