import type { Response } from 'undici';
import { Failure, type Reason } from '../../system/failure.js';
import { MIB, readSmallText } from '../../system/files.js';
import { BadProxy, NoAnswer, request } from '../../system/http.js';
import type { OpenMemo } from '../../system/memo.js';
import { DAY, HOUR, nowSeconds } from '../../system/time.js';
import { asMapping, asNumber, asText, type Mapping } from '../../system/values.js';

export const ASK_EVERY_SECONDS = 6 * HOUR;

/** After a failure, the answer is the one before it, if the question is the same. */
export interface Reply<Answer> {
  answer?: Answer | undefined;
  fault?: { reason: Reason; message: string };
}

interface LastRequest<Answer> {
  question: string;
  nextAt: number;
  isRateLimited?: boolean;
  reply: Reply<Answer>;
}

/** Asks GitHub the same question at most every 6 hours, and gives the last reply in between. */
export async function askIfDue<Answer>(
  question: string,
  memo: OpenMemo,
  ask: (earlier: Answer | undefined) => Promise<Answer>,
): Promise<Reply<Answer>> {
  const now = nowSeconds();
  const { value: last, save } = memo<LastRequest<Answer>>('request', 'notify');
  const isSame = last?.question === question;
  const earlier = isSame ? last.reply.answer : undefined;
  if (last && now < last.nextAt && (isSame || last.isRateLimited)) return { ...last.reply, answer: earlier };

  const next: LastRequest<Answer> = { question, nextAt: now + ASK_EVERY_SECONDS, reply: {} };
  try {
    next.reply = { answer: await ask(earlier) };
  } catch (error) {
    // Any other failure came before the request, and may be fixed at any time.
    if (!(error instanceof Failure) || error.reason !== 'upstream') throw error;
    next.reply = { answer: earlier, fault: { reason: error.reason, message: error.message } };
    if (error instanceof RateLimited) {
      next.isRateLimited = true;
      next.nextAt = Math.max(next.nextAt, now + Math.min(DAY, error.waitSeconds));
    }
  }
  return save(next).reply;
}

const MAX_REPLY_BYTES = 4 * MIB;

export interface UpstreamOptions {
  url: string;
  tokenFile: string | undefined;
  timeoutMs: number;
}

class RateLimited extends Failure {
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
  const headers = {
    accept: 'application/vnd.github+json',
    'user-agent': 'hermes-fleet-exporter',
    'x-github-api-version': '2022-11-28',
    ...(token && { authorization: `Bearer ${token}` }),
    ...(etag && { 'if-none-match': etag }),
  };
  try {
    const url = `${options.url.replace(/\/+$/, '')}/${path}`;
    return await request(url, { headers, usesProxy: true, timeoutMs: options.timeoutMs }, async (response) => {
      if (response.status === 304 && etag) return { etag };
      if (!response.ok) throw response.status === 404 ? new Failure('upstream', notFound) : refusal(response);
      return { body: await readBody(response), etag: response.headers.get('etag') ?? undefined };
    });
  } catch (error) {
    if (error instanceof Failure) throw error;
    if (error instanceof BadProxy) throw new Failure('invalid', error.message);
    const { name, message } = error as Error;
    throw new Failure('upstream', `GitHub gave no usable answer (${error instanceof NoAnswer ? message : name})`);
  }
}

/** The tag of a repository's latest release, which is never a draft or a prerelease. */
export async function latestReleaseTag(repository: string, options: UpstreamOptions): Promise<string> {
  const asked = { path: `repos/${repository}/releases/latest`, notFound: `GitHub has no release of ${repository}` };
  const tag = asText((await getFromGitHub(asked, options)).body?.tag_name);
  if (!tag) throw new Failure('upstream', 'GitHub answered with no release');
  return tag;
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
