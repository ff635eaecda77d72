import { MODES, soak } from './soak.js';

const transactions = Number(process.argv[2] ?? 10_000);
if (!Number.isInteger(transactions) || transactions < 10_000) {
  console.error('Usage: npm run soak -- [transactions per mode, at least 10000]');
  process.exit(1);
}

function latency({ milliseconds }) {
  const sorted = milliseconds.toSorted((a, b) => a - b);
  return [0.5, 0.99, 1].map((share) => sorted[Math.ceil(share * sorted.length) - 1].toFixed(1)).join(' / ');
}

console.log(`${transactions} transactions per mode. Commit times are median / 99th percentile / worst, in ms.\n`);
console.log(
  '| Journal | Writer | Commits, alone | Commits, scraped | Scrapes | Distinct totals seen | Problems |\n|---|---|---|---|---|---|---|',
);
const problems = [];
for (const mode of MODES) {
  const alone = await soak({ ...mode, transactions, alone: true });
  const scraped = await soak({ ...mode, transactions });
  const found = [...alone.problems, ...scraped.problems];
  const writer = mode.reopen ? 'reopens each time' : 'stays open';
  console.log(
    `| ${[mode.journal.toUpperCase(), writer, latency(alone), latency(scraped), scraped.scrapes, scraped.totalsSeen, found.length].join(' | ')} |`,
  );
  problems.push(...found);
}
for (const problem of new Set(problems)) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
