import { Failure, type Reason } from '../../system/failure.js';
import { DAY, HOUR, nowSeconds } from '../../system/time.js';
import { RateLimited } from './github.js';

export const ASK_EVERY_SECONDS = 6 * HOUR;

/** After a failure, the answer is the one before it, if the question is the same. */
export interface Reply<Answer> {
  answer?: Answer | undefined;
  fault?: { reason: Reason; message: string };
}

export interface LastRequest<Answer> {
  question: string;
  nextAt: number;
  isRateLimited?: boolean;
  reply: Reply<Answer>;
}

interface MemoAccess<Answer> {
  memo: LastRequest<Answer> | undefined;
  saveMemo: (memo: LastRequest<Answer>) => void;
}

/** Asks GitHub the same question at most every 6 hours, and gives the last reply in between. */
export async function askIfDue<Answer>(
  question: string,
  { memo: last, saveMemo }: MemoAccess<Answer>,
  ask: (earlier: Answer | undefined) => Promise<Answer>,
): Promise<Reply<Answer>> {
  const now = nowSeconds();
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
  saveMemo(next);
  return next.reply;
}
