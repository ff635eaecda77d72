import type { RequestInit, Response } from 'undici';
import { errorCode } from './failure.js';

/** Why there was no answer, in a few fixed words: an address may hold a secret. */
export class NoAnswer extends Error {}

export class BadProxy extends NoAnswer {
  constructor() {
    super('HTTPS_PROXY or HTTP_PROXY is not a URL such as http://proxy.example:3128');
  }
}

export type RequestOptions = Pick<RequestInit, 'method' | 'body' | 'redirect'> & {
  headers?: Record<string, string>;
  timeoutMs: number;
  /** Whether to go through the proxy that the environment names. */
  usesProxy?: boolean;
  signal?: AbortSignal;
};

/** Makes one request, and gives what `read` makes of the response. */
export async function request<T>(
  address: string,
  { timeoutMs, usesProxy, signal, headers, ...options }: RequestOptions,
  read: (response: Response) => T | Promise<T>,
): Promise<T> {
  // Node's own fetch ignores HTTPS_PROXY. Loaded here, undici costs nothing until a request is made.
  const { fetch, Agent, EnvHttpProxyAgent } = await import('undici');
  let dispatcher;
  try {
    dispatcher = usesProxy ? new EnvHttpProxyAgent({ noProxy: hostsWithoutProxy() }) : new Agent();
  } catch {
    throw new BadProxy();
  }
  const timeout = AbortSignal.timeout(timeoutMs);
  try {
    const url = new URL(address);
    // fetch refuses an address with a password in it.
    const login = url.username && Buffer.from(decodeURIComponent(`${url.username}:${url.password}`)).toString('base64');
    url.username = url.password = '';
    const response = await fetch(url, {
      ...options,
      dispatcher,
      headers: { ...(login && { authorization: `Basic ${login}` }), ...headers },
      signal: signal ? AbortSignal.any([timeout, signal]) : timeout,
    });
    return await read(response);
  } catch (error) {
    if (timeout.aborted || signal?.aborted) throw new NoAnswer(`no answer within ${timeoutMs / 1000} s`);
    if (!(error instanceof TypeError || error instanceof URIError)) throw error;
    throw new NoAnswer(errorCode(error.cause) ?? 'no connection');
  } finally {
    await dispatcher.destroy();
  }
}

/** For Hermes, as for curl, a name in NO_PROXY covers its subdomains. undici needs them spelled out. */
function hostsWithoutProxy(): string {
  const list = process.env.no_proxy ?? process.env.NO_PROXY ?? '';
  return list.replace(/(?<=^|[\s,])\w[^\s,]*/g, '$&,.$&');
}
