import { groupBy } from '../../checks/evaluate.js';
import { placeName } from '../../report/show/cells.js';
import { listed } from '../../system/format.js';
import { formatValue } from '../../report/show/values.js';
import { folded, type Content } from './html.js';
import { listTable } from './table.js';
import type { View } from './view.js';

const NAMES_SHOWN = 5;
const COLUMNS = [
  { heading: 'Collector', isText: true },
  { heading: 'Answered' },
  { heading: 'Oldest figures' },
  { heading: 'Trouble', isText: true },
];

/** How each collector is doing, and how old its figures are. */
export function collectorsTable({ audit }: View): Content {
  const pending = audit.unseen
    .filter(({ reason }) => reason === 'pending')
    .map((one) => ({ ...one, last_success_at: null }));
  const rows = [...groupBy([...audit.collectors, ...pending], ({ collector }) => collector)].map(([name, states]) => {
    const troubled = states.flatMap((state) =>
      state.reason === null ? [] : `${placeName(audit, state)} (${state.reason})`,
    );
    const times = states.flatMap(({ last_success_at }) => last_success_at ?? []);
    const oldest = formatValue(times.length > 0 ? Math.min(...times) : null, 'time', audit.generated_at);
    return [name, `${states.length - troubled.length} of ${states.length}`, oldest, listed(troubled, NAMES_SHOWN)].map(
      (text) => ({ text }),
    );
  });
  return folded(
    'collectors',
    'Show each collector, and the age of its figures',
    listTable('Collectors', { columns: COLUMNS, rows }),
  );
}
