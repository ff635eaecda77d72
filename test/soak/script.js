/** The writer's work, as a function of the transaction's number, so that every total that ever existed is known. */

export const INITIAL_ROWS = 6000;
const VACUUM_EVERY = 500;
const TRUNCATE_EVERY = 170;

export function stepOf(transaction) {
  return {
    append: 1 + ((transaction * 7) % 13),
    compact: transaction % 20 === 0 ? 30 : 0,
    prune: transaction % 100 === 0 ? 651 : 0,
    vacuum: transaction % VACUUM_EVERY === 0,
    truncate: transaction % TRUNCATE_EVERY === 0,
  };
}

/** Messages, word documents and trigram documents, before the first transaction and after each. */
export function totalsThatExisted(transactions) {
  // In a built store and in an append alike, every other row is tool output, which the trigram index leaves out.
  const indexed = Array.from({ length: INITIAL_ROWS }, (_, row) => row % 2 === 0);
  let [pruned, trigram] = [0, INITIAL_ROWS / 2];
  const totals = [`${INITIAL_ROWS},${INITIAL_ROWS},${trigram}`];
  for (let transaction = 1; transaction <= transactions; transaction++) {
    const { append, prune } = stepOf(transaction);
    for (let row = 0; row < append; row++) indexed.push(row % 2 === 0);
    trigram += Math.ceil(append / 2) - indexed.slice(pruned, (pruned += prune)).filter(Boolean).length;
    totals.push(`${indexed.length - pruned},${indexed.length - pruned},${trigram}`);
  }
  return totals;
}
