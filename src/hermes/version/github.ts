import type { Response } from 'undici';
import { errorCode, Failure } from '../../system/failure.js';
import { MIB, readSmallText } from '../../system/files.js';
import { nowSeconds } from '../../system/time.js';
import { asMapping, asNumber, asText, type Mapping } from '../../system/values.js';

const MAX_REPLY_BYTES = 4 * MIB;

export interface UpstreamOptions {
  url: string;
  tokenFile: string | undefined;
  timeoutMs: number;
}

export class RateLimited extends Failure {
  constructor(readonly waitSeconds: number) {
    super('upstream', "GitHub's rate limit is spent; --upstream.token-file raises it");
  }
}

interface Request {
  path: string;
  /** What a 404 means. */
  notFound: string;
  etag?: string | undefined;
}

/** One request to GitHub's API. There is no body where the reply still has the ETag that was sent. */
export async function getFromGitHub(
  { path, notFound, etag }: Request,
  options: UpstreamOptions,
): Promise<{ body?: Mapping; etag: string | undefined }> {
  const token = options.tokenFile === undefined ? undefined : readToken(options.tokenFile);
  // Node's own fetch ignores HTTPS_PROXY. Loaded here, undici costs nothing unless the check is on.
  const { fetch, EnvHttpProxyAgent } = await import('undici');
  let dispatcher;
  try {
    dispatcher = new EnvHttpProxyAgent({ noProxy: hostsWithoutProxy() });
  } catch {
    throw new Failure('invalid', 'HTTPS_PROXY or HTTP_PROXY is not a URL such as http://proxy.example:3128');
  }
  try {
    const response = await fetch(`${options.url.replace(/\/+$/, '')}/${path}`, {
      dispatcher,
      headers: {
        accept: 'application/vnd.github+json',
        'user-agent': 'hermes-fleet-exporter',
        'x-github-api-version': '2022-11-28',
        ...(token && { authorization: `Bearer ${token}` }),
        ...(etag && { 'if-none-match': etag }),
      },
      signal: AbortSignal.timeout(options.timeoutMs),
    });
    if (response.status === 304 && etag) return { etag };
    if (!response.ok) throw response.status === 404 ? new Failure('upstream', notFound) : refusal(response);
    return { body: await readBody(response), etag: response.headers.get('etag') ?? undefined };
  } catch (error) {
    if (error instanceof Failure) throw error;
    const { name, cause } = error as Error;
    throw new Failure('upstream', `GitHub gave no usable answer (${errorCode(cause) ?? name})`);
  } finally {
    await dispatcher.destroy();
  }
}

/** The tag of a repository's latest release, which is never a draft or a prerelease. */
export async function latestReleaseTag(repository: string, options: UpstreamOptions): Promise<string> {
  const request = { path: `repos/${repository}/releases/latest`, notFound: `GitHub has no release of ${repository}` };
  const tag = asText((await getFromGitHub(request, options)).body?.tag_name);
  if (!tag) throw new Failure('upstream', 'GitHub answered with no release');
  return tag;
}

/** For Hermes, as for curl, a name in NO_PROXY covers its subdomains. undici needs them spelled out. */
function hostsWithoutProxy(): string {
  const list = process.env.no_proxy ?? process.env.NO_PROXY ?? '';
  return list.replace(/(?<=^|[\s,])\w[^\s,]*/g, '$&,.$&');
}

async function readBody({ body }: Response): Promise<Mapping> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    bytes += chunk.length;
    if (bytes > MAX_REPLY_BYTES)
      throw new Failure('upstream', `GitHub's reply is over the limit of ${MAX_REPLY_BYTES / MIB} MiB`);
    chunks.push(chunk);
  }
  return asMapping(JSON.parse(new TextDecoder().decode(Buffer.concat(chunks))));
}

function readToken(file: string): string {
  const token = readSmallText(file)?.trim();
  if (!token || !/^[!-~]+$/.test(token)) throw new Failure('invalid', `${file} does not hold one token`);
  return token;
}

function refusal({ status, headers }: Response): Failure {
  const resetAt = headers.get('x-ratelimit-remaining') === '0' ? asNumber(headers.get('x-ratelimit-reset')) : undefined;
  const waitSeconds = asNumber(headers.get('retry-after')) ?? (resetAt && resetAt - nowSeconds());
  if (status === 429 || (status === 403 && waitSeconds !== undefined)) return new RateLimited(waitSeconds ?? 0);
  return new Failure('upstream', `GitHub answered with status ${status}`);
}
