import type { Response } from 'undici';
import { NoAnswer, request, type RequestOptions } from '../system/http.js';
import { oneLine } from '../system/text.js';
import { asMapping } from '../system/values.js';
import type { Post } from './services.js';

/** One request to a service, and what it says when it fails. */

export const DEADLINE_SECONDS = 30;
const LONGEST = { answer: 4096, reason: 150 };

export interface Refusal {
  /** It holds no secret. */
  cause: string;
  /** How long the service has asked us to wait. */
  waitSeconds?: number;
  /** It may have been for the message's length. */
  mayBeTooLong?: boolean;
}

/** Gives why it failed, or nothing. */
export type Attempt = Promise<Refusal | undefined>;

/** `given` is the URL as the operator gave it, any part of which may be a secret. */
export function send({ url, body, headers }: Post, given: string, signal?: AbortSignal): Attempt {
  const [type, text] =
    typeof body === 'string' ? ['text/plain; charset=utf-8', body] : ['application/json', JSON.stringify(body)];
  // A redirect would turn a POST into a GET, whose success would mean nothing.
  const post = {
    method: 'POST',
    redirect: 'manual',
    headers: { 'Content-Type': type, ...headers },
    body: text,
  } as const;
  return call(url.href, given, { ...post, signal });
}

export function sendHeartbeat(url: string, signal?: AbortSignal): Attempt {
  // healthchecks.io answers so for a check that it does not know.
  return call(url, url, { signal }, (answer) => answer.startsWith('OK (not found)'));
}

async function call(
  url: string,
  given: string,
  options: Partial<RequestOptions>,
  isRefusal?: (answer: string) => boolean,
): Attempt {
  try {
    return await request(url, { ...options, usesProxy: true, timeoutMs: 1000 * DEADLINE_SECONDS }, async (response) => {
      // The message has arrived, however the rest of the answer goes.
      if (response.ok && !isRefusal) return undefined;
      const answer = await startOf(response);
      return response.ok && !isRefusal?.(answer) ? undefined : refusalOf(response, answer, given);
    });
  } catch (error) {
    if (error instanceof NoAnswer) return { cause: error.message };
    throw error;
  }
}

async function startOf({ body }: Response): Promise<string> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of body ?? []) {
    bytes = Buffer.concat([bytes, chunk as Uint8Array]);
    if (bytes.length >= LONGEST.answer) break;
  }
  return bytes.subarray(0, LONGEST.answer).toString();
}

function refusalOf({ status, headers }: Response, answer: string, given: string): Refusal {
  const json = parsed(answer);
  const stated = json
    ? (json.description ?? json.errorDescription ?? json.errors ?? json.error ?? json.message)
    : answer;
  const text = [stated].flat().filter((one) => typeof one === 'string' && !one.trimStart().startsWith('<'));
  const reason = oneLine(withoutSecrets(text.join('; ').trim(), given)).slice(0, LONGEST.reason);
  const header = headers.get('retry-after') ?? '';
  const waits = [
    asMapping(json?.parameters).retry_after,
    json?.retry_after,
    header,
    (Date.parse(header) - Date.now()) / 1000,
  ];
  return {
    cause: `HTTP ${status}${reason && `: ${reason}`}`,
    waitSeconds: waits.map(Number).find((seconds) => seconds > 0),
    mayBeTooLong: [400, 413, 422].includes(status),
  };
}

function parsed(text: string): Record<string, unknown> | undefined {
  try {
    return asMapping(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** These stand in services' URLs, and in their reasons too. */
const COMMON_WORDS = /^(?:api|bot|json|messages?|sendMessage|services|webhooks?)$/;

/** An answer may quote any part of the request. */
function withoutSecrets(text: string, given: string): string {
  const { username, password, pathname, searchParams } = new URL(given);
  const login = Buffer.from(`${username}:${password}`).toString('base64');
  const words = [username, password, login, pathname, ...searchParams.values()].flatMap(
    (part) => part.match(/[\w-]{3,}/g) ?? [],
  );
  const secrets = words
    .flatMap((word) => [word, word.replace(/^bot/, '')])
    .filter((word) => word.length >= 3 && !COMMON_WORDS.test(word));
  return secrets.sort((a, b) => b.length - a.length).reduce((rest, secret) => rest.replaceAll(secret, '***'), text);
}
