import { classifyFailure, type FailureClass } from './failures.js';

/** What a chat's rows mean. Hermes and `hermes send` write rows too, so each needs evidence of a person or a model. */

/** A column for a query, or `absent` where the table lacks it. */
export type Column = (name: string, absent?: string) => string;

export interface Turn {
  /** Of its message, and of its last row. */
  at: number;
  endAt: number;
  /** `failed` has a row that says so. One that is `open` has no last row yet, or never got one. */
  end: 'answered' | 'failed' | 'interrupted' | 'open';
  /** Its answer may be a row that no model wrote, so a log line that says otherwise wins. */
  isUnproven?: boolean;
  failure?: FailureClass;
  /** Its last row is a call of a tool, or a result. */
  tool?: 'call' | 'result';
}

export interface ModelUse {
  model: string;
  provider: string;
  calls: number;
  cost: number;
  firstAt: number;
  lastAt: number;
}

export type MessageRow = [at: number, kind: string | null];

/** Hermes asks the model itself, and the reply is to no person. */
const OWN_PROMPTS = ['[IMPORTANT: ', '[ASYNC DELEGATION'];
/** These wait for no reply, or belong to the turn under way. */
const OWN_NOTES = ['[Cron delivery: ', '[System: ', '[CONTEXT COMPACTION', '[CONTEXT SUMMARY]'];
const SKILL_OF_A_PERSON = '[IMPORTANT: The user has invoked ';
/** For a while a failed turn's row had no mark but its text. */
const FAILED_TURN = 'Your request was not processed';
const INTERRUPTED = 'Operation interrupted';

const startsWith = (...starts: string[]): string => starts.map((start) => `content LIKE '${start}%'`).join(' OR ');

export function jsonValue(column: string, path: string): string {
  return `json_extract(iif(json_valid(${column}), ${column}, '{}'), '$.${path}')`;
}

/** SQL for the kind of a row, so that no text is fetched. An `answer` has the finish_reason that only a model gives. */
export function rowKind(column: Column): string {
  const surface = (key: string): string =>
    `ifnull(substr(${jsonValue(column('display_metadata'), `error_surface.${key}`)}, 1, 40), '')`;
  return `CASE role
    WHEN 'tool' THEN 'result'
    WHEN 'user' THEN CASE
      WHEN ${column('observed', '0')} THEN NULL
      WHEN ${startsWith(SKILL_OF_A_PERSON)} THEN 'user'
      WHEN ${startsWith(...OWN_PROMPTS)} THEN 'prompt'
      WHEN ${column('display_kind')} IS NOT NULL OR ${startsWith(...OWN_NOTES)} THEN NULL
      ELSE 'user' END
    WHEN 'assistant' THEN CASE
      WHEN ${column('display_kind')} = 'failed_turn' THEN 'failed ' || ${surface('code')} || ' ' || ${surface('layer')}
      WHEN ${column('display_kind')} IS NOT NULL THEN 'hidden'
      WHEN ${column('tool_calls')} NOT IN ('', '[]', 'null') THEN 'call'
      WHEN ${column('finish_reason')} IS NOT NULL THEN 'answer'
      WHEN content = '(empty)' THEN 'empty'
      WHEN ${startsWith(FAILED_TURN)} THEN 'failed  '
      WHEN ${startsWith(INTERRUPTED)} THEN 'interrupted'
      ELSE 'unmarked' END END`;
}

/** Hermes records a call's usage within this time of its reply. */
const USAGE_SLACK_SECONDS = 30;
/** Rows that are closer were saved together. */
const TOGETHER_SECONDS = 1;

/** `rows` are oldest first. `canMark` is false of a store with no finish_reason column. */
export function turnsOf(rows: MessageRow[], uses: ModelUse[], canMark: boolean): Turn[] {
  const hasMarks = rows.some(([, kind]) => kind === 'answer');

  /** A real reply moves the usage. Once later calls have moved it again, only the chat's habit tells. */
  function kindOfUnmarked(at: number, turn: Turn): 'answer' | 'unproven' | 'hidden' {
    if (turn.tool === 'call') return 'hidden';
    const earliest = Math.max(at - USAGE_SLACK_SECONDS, at - turn.endAt < TOGETHER_SECONDS ? 0 : turn.endAt);
    const isNear = (time: number): boolean => time >= earliest && time <= at + USAGE_SLACK_SECONDS;
    if (uses.some(({ firstAt, lastAt }) => isNear(firstAt) || isNear(lastAt))) return 'answer';
    const mayBePaid = !canMark || uses.some(({ lastAt }) => lastAt > at);
    return mayBePaid && !hasMarks && turn.end === 'open' ? 'unproven' : 'hidden';
  }

  const turns: Turn[] = [];
  let turn: Turn | undefined;
  let hiddenAt = -Infinity;
  for (const [at, stated] of rows) {
    if (stated === null || typeof at !== 'number') continue;
    if (stated === 'prompt') turn = undefined;
    if (stated === 'user') {
      // A line that is typed while the model thinks follows a hidden row, and redirects the same turn.
      if (turn?.end === 'open' && at - hiddenAt < TOGETHER_SECONDS) turn.endAt = at;
      // Compaction copies the latest rows, with their times.
      else if (turn?.at !== at) turns.push((turn = { at, endAt: at, end: 'open' }));
    } else if (turn) {
      const kind = stated === 'unmarked' ? kindOfUnmarked(at, turn) : stated;
      if (kind === 'hidden') hiddenAt = at;
      else if (turn.end === 'open' || kind === 'answer') addRow(turn, at, kind);
    }
  }
  return turns;
}

function addRow(turn: Turn, at: number, kind: string): void {
  if (turn.end !== 'answered') turn.endAt = at;
  if (kind === 'call' || kind === 'result') {
    turn.tool = kind === 'call' || turn.tool ? kind : undefined;
  } else if (kind === 'answer' || kind === 'unproven') {
    turn.end = 'answered';
    turn.isUnproven = kind === 'unproven';
  } else if (kind === 'interrupted') {
    turn.end = kind;
  } else {
    const codes = kind.split(' ').slice(1).filter(Boolean).map(classifyFailure);
    turn.end = 'failed';
    turn.failure = kind === 'empty' ? 'empty_response' : (codes.find((one) => one !== 'unknown') ?? codes[0]);
  }
}
