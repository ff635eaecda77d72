import { readBoards } from '../hermes/kanban.js';
import { defaultProfile } from '../hermes/profiles.js';
import { MINUTE } from '../system/time.js';
import { defineCollector } from './collector.js';
import { refuseIfPaused } from './pause.js';

export const kanban = defineCollector({
  name: 'kanban',
  summary: "Cards on the root's kanban boards that get nowhere. With no board there are no series.",
  enabledByDefault: true,
  intervalSeconds: 5 * MINUTE,
  metrics: {},
  rootMetrics: {
    kanban_refused_timestamp_seconds: {
      help: 'Since when a ready card has been refused a worker, for a reason that will not pass. Absent where none is.',
      onlyOnFault: true,
    },
    kanban_fruitless_runs: {
      help: 'The most runs that one unfinished card has had in the last day that got nowhere.',
    },
  },
  collectRoot({ target, emit }) {
    const boards = readBoards(target.root, () => refuseIfPaused(target, defaultProfile(target.root)));
    emit('kanban_refused_timestamp_seconds', Math.min(...boards.flatMap(({ refusedSince }) => refusedSince ?? [])));
    emit('kanban_fruitless_runs', Math.max(...boards.map(({ fruitlessRuns }) => fruitlessRuns)));
  },
});
