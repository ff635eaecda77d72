import { HOME_PARTS } from '../../hermes/disk-parts.js';
import { formatBytes } from '../../system/format.js';
import { sum } from '../../system/values.js';
import { ESTIMATE, WEEK } from '../../audit/figures.js';
import { figureCell, placeName, totalCell } from './cells.js';
import { largestSpenders } from './tables.js';
import { listed } from '../../system/format.js';
import { formatCost, formatValue } from './values.js';
import { atLeast, largest, names, NAMES_SHOWN, sentences, type Describe } from './describe.js';

/** What the fleet spends, and what fills its disk. */

const SPENDERS_SHOWN = 14;

export const spend: Describe = (audit) => {
  const [cost, tokens, unpriced] = [
    atLeast(audit, 'week_cost_usd'),
    atLeast(audit, 'week_tokens'),
    atLeast(audit, 'week_unpriced_tokens').value,
  ];
  if (tokens.value + cost.value === 0) return audit.totals.week_tokens === 0 ? `Nothing, by ${WEEK}.` : undefined;
  const count = (value: number | null): string => formatValue(value, 'tokens', 0);
  const amount =
    cost.value === 0 && unpriced > 0
      ? `${count(tokens.value)} tokens, ${unpriced < tokens.value ? `${count(unpriced)} of them ` : ''}unpriced,`
      : `${formatCost(cost.value, 0)} and ${count(tokens.value)} tokens${unpriced > 0 ? ` (${count(unpriced)} unpriced)` : ''}`;
  return `${tokens.prefix}${amount} by ${WEEK}. ${ESTIMATE}`;
};

export const spenders: Describe = (audit) => {
  const { profiles } = audit;
  const byProfile = largest(audit, 'week_cost_usd', 'week_tokens').map((row, position) => {
    const [cost, tokens] = [figureCell(audit, row, 'week_cost_usd'), figureCell(audit, row, 'week_tokens')];
    return `${placeName(audit, row)} ${cost.text} (${tokens.text}${position === 0 ? ' tokens' : ''})`;
  });
  const tops = (['model', 'job'] as const).flatMap((kind) =>
    largestSpenders(profiles, kind, 1).map(
      ({ title, row, cost_usd, unpriced_tokens }) =>
        `Top ${kind}: ${title}${profiles.length > 1 ? ` in ${placeName(audit, row)}` : ''}, ${formatCost(cost_usd, unpriced_tokens)}`,
    ),
  );
  return sentences(profiles.length > 1 && listed(byProfile, SPENDERS_SHOWN), ...tops);
};

export const disk: Describe = (audit, limit) => {
  const parts = HOME_PARTS.map((part) => ({ part, bytes: atLeast(audit, `home_${part}_bytes`).value }))
    .filter(({ bytes }) => bytes > 0)
    .sort((a, b) => b.bytes - a.bytes);
  const whole = audit.totals.home_bytes
    ? totalCell(audit, 'home_bytes').text
    : `At least ${formatBytes(sum(parts.map(({ bytes }) => bytes)))}`;
  const free = audit.disks.map(({ device, free_bytes, size_bytes }) => {
    const holders =
      audit.disks.length > 1
        ? ` for ${names(
            audit,
            audit.profiles.filter((row) => row.device === device),
            1,
          )}`
        : '';
    return `${formatBytes(free_bytes)} of ${formatBytes(size_bytes)} free${holders}`;
  });
  const most = parts.slice(0, NAMES_SHOWN).map(({ part, bytes }) => `${part} ${formatBytes(bytes)}`);
  return sentences(parts.length > 0 && `${whole}. Largest parts: ${most.join(', ')}`, listed(free, limit));
};
