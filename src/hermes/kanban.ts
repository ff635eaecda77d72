import { statDatabase } from '../sqlite/inspect.js';
import { observe } from '../sqlite/observe.js';
import { Failure } from '../system/failure.js';
import { listFolder } from '../system/files.js';
import { DAY, nowSeconds } from '../system/time.js';

/** The root's kanban boards. Only times and counts leave here. */

const MAX_BOARDS = 50;
/** Of each board, the oldest cards that wait and the newest that run. */
const MAX_CARDS = 500;

/** These guards are meant to hold a card back. */
const MEANT = "('active_pr', 'recent_success', 'rate_limit_cooldown')";
const REASON = "json_extract(iif(json_valid(payload), payload, '{}'), '$.reason')";

/** Some releases note a refusal each minute and some once, so only the first since the card last moved counts. */
const REFUSED_SINCE = `
  SELECT min((SELECT min(created_at) FROM task_events WHERE task_id = card.id AND kind = 'respawn_guarded' AND created_at > max(
    ifnull((SELECT max(started_at) FROM task_runs WHERE task_id = card.id), 0),
    ifnull((SELECT max(created_at) FROM task_events WHERE task_id = card.id
      AND (kind IN ('unblocked', 'promoted', 'assigned') OR (kind = 'respawn_guarded' AND ${REASON} IN ${MEANT}))), 0))))
  FROM (SELECT id FROM tasks WHERE status = 'ready' AND assignee IS NOT NULL ORDER BY created_at LIMIT ${MAX_CARDS}) AS card`;

/** A run that ends in one of these has got somewhere, or was meant to wait. */
const NOT_FRUITLESS = "('completed', 'review_requested', 'changes_requested', 'rate_limited', 'blocked', 'scheduled')";
const FRUITLESS_RUNS = `
  SELECT ifnull(max((SELECT count(*) FROM task_runs WHERE task_id = card.id AND started_at > ? AND outcome NOT IN ${NOT_FRUITLESS})), 0)
  FROM (SELECT id FROM tasks WHERE status IN ('ready', 'running') ORDER BY created_at DESC LIMIT ${MAX_CARDS}) AS card`;

export interface Board {
  /** Since when the card that has waited longest has been refused a worker. */
  refusedSince: number | undefined;
  /** The most runs that one unfinished card had in the last day that got nowhere. */
  fruitlessRuns: number;
}

export function readBoards(root: string, checkAllowed: () => void): Board[] {
  const named = listFolder(`${root}/kanban/boards`).filter(({ name }) => /^[a-z\d]/i.test(name));
  if (named.length > MAX_BOARDS) throw new Failure('too_large', `${root} has over ${MAX_BOARDS} kanban boards`);
  return [`${root}/kanban.db`, ...named.map(({ name }) => `${root}/kanban/boards/${name}/kanban.db`)].flatMap(
    (path) => {
      if (!statDatabase(path)?.database.size) return [];
      return observe({ path, mayLock: true, patienceMs: 300, checkAllowed }, (reader): Board | [] => {
        const value = (sql: string, ...values: number[]): number | undefined =>
          reader.snapshot((connection) =>
            connection
              .prepare<number[], number | null>(sql)
              .pluck()
              .get(...values),
          ) ?? undefined;
        if (value("SELECT count(*) FROM sqlite_master WHERE name IN ('tasks', 'task_events', 'task_runs')") !== 3)
          return [];
        return { refusedSince: value(REFUSED_SINCE), fruitlessRuns: value(FRUITLESS_RUNS, nowSeconds() - DAY) ?? 0 };
      });
    },
  );
}
