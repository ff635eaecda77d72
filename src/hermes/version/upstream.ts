import { errorCode, Failure } from '../../system/failure.js';
import { readSmallText } from '../../system/files.js';
import { nowSeconds } from '../../system/time.js';
import { asMapping, asNumber } from '../../system/values.js';

const REPOSITORY = 'NousResearch/hermes-agent';

export interface UpstreamOptions {
  url: string;
  tokenFile: string | undefined;
  timeoutMs: number;
}

export interface UpstreamAnswer {
  commit: string;
  behind: number;
  checkedAt: number;
  etag: string | undefined;
}

export class RateLimited extends Failure {
  constructor(readonly waitSeconds: number) {
    super('upstream', "GitHub's rate limit is spent; --upstream.token-file raises it");
  }
}

/** Asks GitHub's compare API how far main is ahead of the installed commit. */
export async function askUpstream(
  commit: string,
  last: UpstreamAnswer | undefined,
  options: UpstreamOptions,
): Promise<UpstreamAnswer> {
  const known = last?.commit === commit ? last : undefined;
  const token = options.tokenFile === undefined ? undefined : readToken(options.tokenFile);
  // `ahead_by` counts them all, however few commits are listed.
  const url = `${options.url.replace(/\/+$/, '')}/repos/${REPOSITORY}/compare/${commit}...main?per_page=1`;
  try {
    const response = await fetch(url, {
      headers: {
        accept: 'application/vnd.github+json',
        'user-agent': 'hermes-fleet-exporter',
        'x-github-api-version': '2022-11-28',
        ...(token && { authorization: `Bearer ${token}` }),
        ...(known?.etag && { 'if-none-match': known.etag }),
      },
      signal: AbortSignal.timeout(options.timeoutMs),
    });
    if (response.status === 304 && known) return { ...known, checkedAt: nowSeconds() };
    if (!response.ok) throw refusal(response);
    const behind = asMapping(await response.json()).ahead_by;
    if (typeof behind !== 'number' || !Number.isInteger(behind) || behind < 0)
      throw new Failure('upstream', 'GitHub answered with no count');
    return { commit, behind, checkedAt: nowSeconds(), etag: response.headers.get('etag') ?? undefined };
  } catch (error) {
    if (error instanceof Failure) throw error;
    const { name, cause } = error as Error;
    throw new Failure('upstream', `GitHub gave no usable answer (${errorCode(cause) ?? name})`);
  }
}

function readToken(file: string): string {
  const token = readSmallText(file)?.trim();
  if (!token || !/^[!-~]+$/.test(token)) throw new Failure('invalid', `${file} does not hold one token`);
  return token;
}

function refusal({ status, headers }: Response): Failure {
  if (status === 404)
    return new Failure('upstream', 'upstream does not have the installed commit; it may be a local one');
  const resetAt = headers.get('x-ratelimit-remaining') === '0' ? asNumber(headers.get('x-ratelimit-reset')) : undefined;
  const waitSeconds = asNumber(headers.get('retry-after')) ?? (resetAt && resetAt - nowSeconds());
  if (status === 429 || (status === 403 && waitSeconds !== undefined)) return new RateLimited(waitSeconds ?? 0);
  return new Failure('upstream', `GitHub answered with status ${status}`);
}
