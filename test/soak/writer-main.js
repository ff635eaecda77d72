import { Writer } from '../../dist/demo/writer.js';
import { stepOf } from './script.js';

/** Runs transactions `first` to `last` without rest, prints their times, and then closes or dies in mid-transaction. */
const { path, first, last, reopen, die } = JSON.parse(process.argv[2]);
const milliseconds = [];
let writer;

for (let transaction = first; transaction <= last; transaction++) {
  const { append, compact, prune, vacuum, truncate } = stepOf(transaction);
  const start = performance.now();
  writer ??= new Writer(path);
  writer.write(() => {
    writer.append(append);
    if (compact) writer.compact(compact);
    if (prune) writer.prune(prune);
  });
  milliseconds.push(performance.now() - start);

  if (vacuum) writer.store.exec('VACUUM');
  if (truncate && writer.store.pragma('wal_checkpoint(TRUNCATE)')[0].busy)
    throw new Error('a truncating checkpoint was kept out');
  if (reopen) writer = writer.close();
}

process.stdout.write(JSON.stringify(milliseconds), () => {
  writer ??= new Writer(path);
  if (!die) return writer.close();
  // A small cache spills the uncommitted rows to disk, where a careless reader would count them.
  writer.store.exec('PRAGMA cache_size = 5; BEGIN IMMEDIATE; DELETE FROM messages WHERE id % 3 = 0');
  process.kill(process.pid, 'SIGKILL');
});
