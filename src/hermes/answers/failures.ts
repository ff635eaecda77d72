/** Why a message got no answer. Hermes's own codes are an open set, and its texts are private, so only these leave here. */
export const FAILURE_CLASSES = [
  'auth',
  'billing',
  'not_found',
  'rate_limit',
  'server_error',
  'timeout',
  'context_overflow',
  'empty_response',
  'stalled',
  'lock',
  'unknown',
] as const;
export type FailureClass = (typeof FAILURE_CLASSES)[number];

/** The first that matches counts, so Hermes's own reason and the status come before the provider's words. */
const SIGNS: [RegExp, FailureClass][] = [
  [/^auth|reason=auth/, 'auth'],
  [/^billing|reason=billing/, 'billing'],
  [/^rate_limit|reason=rate_limit/, 'rate_limit'],
  [/^model_not_found|reason=model_not_found/, 'not_found'],
  [/(?:HTTP|code:) 40[13]\b/, 'auth'],
  [/(?:HTTP|code:) 402\b/, 'billing'],
  [/(?:HTTP|code:) 404\b/, 'not_found'],
  [/(?:HTTP|code:) 429\b/, 'rate_limit'],
  [/(?:HTTP|code:) (?:408|504)\b/, 'timeout'],
  [/(?:HTTP|code:) 5\d\d\b|^(?:server_error|overloaded)/, 'server_error'],
  [/context.(?:length|overflow)/i, 'context_overflow'],
  [/timeout|timed out|connection ?error/i, 'timeout'],
];

/** From an error's text, or its code. */
export function classifyFailure(text: string): FailureClass {
  const start = text.slice(0, 1000);
  return SIGNS.find(([sign]) => sign.test(start))?.[1] ?? 'unknown';
}
