import { COUNT, moment, SHARE } from '../display.js';
import type { Section } from '../frame.js';
import { graphPanel } from '../graphs.js';
import { aggregate, highest, MOST_LINES, PROFILE, series } from '../queries.js';
import { heading, OWNER_COLUMNS, tablePanel } from '../tables.js';

const each = (expr: string): string => aggregate('sum', PROFILE, expr);
const percentile = (name: 'answer_seconds' | 'model_call_seconds', which: string): string =>
  each(series(name, `percentile="${which}"`));

export const answers = (): Section => ({
  title: 'Answers',
  strips: [
    [
      7,
      tablePanel({
        title: 'Answers',
        description: "People's messages in chats, over the last 24 hours. Memory and files are the gateway's.",
        rows: series('profile_info'),
        columns: [
          ...OWNER_COLUMNS,
          { name: 'Last answer', ...moment(series('last_answer_timestamp_seconds')), width: 150 },
          ...['answered', 'failed', 'unanswered', 'interrupted'].map((outcome) => ({
            name: heading(outcome),
            expr: each(series('turns', `outcome="${outcome}"`)),
            ...COUNT,
          })),
          { name: 'Median', expr: percentile('answer_seconds', '50'), unit: 's' },
          { name: '95th', expr: percentile('answer_seconds', '95'), unit: 's' },
          { name: 'Fallback', expr: series('fallback_ratio'), ...SHARE },
          { name: 'Memory', expr: series('gateway_memory_bytes'), unit: 'bytes' },
          { name: 'Files', expr: series('gateway_descriptors'), ...COUNT },
        ],
      }),
    ],
    [
      7,
      tablePanel({
        title: 'Calls',
        description: 'From agent.log, over the last 24 hours. A shared gateway has the calls of all its profiles.',
        rows: series('profile_info'),
        columns: [
          ...OWNER_COLUMNS,
          { name: 'Model, median', expr: percentile('model_call_seconds', '50'), unit: 's' },
          { name: 'Model, 95th', expr: percentile('model_call_seconds', '95'), unit: 's' },
          { name: 'Tool errors', expr: series('tool_error_ratio'), ...SHARE },
        ],
      }),
      graphPanel({
        title: 'Time of a model call',
        description: `The 95th percentile of the 24 hours before each moment. The ${MOST_LINES} highest are drawn.`,
        unit: 's',
        lines: [[highest(series('model_call_seconds', 'percentile="95"'))]],
      }),
    ],
    [
      6,
      graphPanel({
        title: 'Provider failures',
        description: 'Calls that were given up in the 24 hours before each moment, by class.',
        unit: 'locale',
        lines: [[series('provider_failures'), '{{failure}}']],
      }),
    ],
  ],
});
