import { MODES, soak } from './soak.js';

const ROUND = 10_000;
const transactions = Number(process.argv[2] ?? ROUND);
if (!Number.isInteger(transactions / ROUND) || transactions <= 0) {
  console.error(`Usage: npm run soak -- [transactions per mode, a multiple of ${ROUND}]`);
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
  const alone = await soak({ ...mode, transactions: ROUND, alone: true });
  // Each round has a fresh store, as the writer adds more than it prunes.
  const scraped = { problems: [], milliseconds: [], scrapes: 0, totalsSeen: 0 };
  for (let done = 0; done < transactions; done += ROUND) {
    const round = await soak({ ...mode, transactions: ROUND });
    for (const [key, value] of Object.entries(round))
      scraped[key] = scraped[key].concat?.(value) ?? scraped[key] + value;
    console.error(`${JSON.stringify(mode)}: ${done + ROUND} done, ${scraped.problems.length} problems`);
  }
  const found = [...alone.problems, ...scraped.problems];
  const writer = mode.reopen ? 'reopens each time' : 'stays open';
  console.log(
    `| ${[mode.journal.toUpperCase(), writer, latency(alone), latency(scraped), scraped.scrapes, scraped.totalsSeen, found.length].join(' | ')} |`,
  );
  problems.push(...found);
}
for (const problem of new Set(problems)) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
