import { loadSqlite } from '../../dist/sqlite/connect.js';
import { Writer } from '../../dist/demo/writer.js';

// The checkout may be closed to the user that the test asks for, so everything is loaded first.
loadSqlite();
if (process.env.WRITER_UID) {
  process.setgid(Number(process.env.WRITER_UID));
  process.setuid(Number(process.env.WRITER_UID));
}

const writer = new Writer(process.argv[2]);
const extras = {
  exec: (sql) => void writer.store.unsafeMode().exec(sql),
  value: (sql) => writer.store.prepare(sql).pluck().get(),
  /** A write error ends the process, and with it the test's next call. */
  appendEvery: (milliseconds, rows, options) => void setInterval(() => writer.append(rows, options), milliseconds),
};

process.on('disconnect', () => process.exit());
process.on('message', ({ method, args }) => {
  try {
    process.send({ value: method in extras ? extras[method](...args) : writer[method](...args) });
  } catch (error) {
    process.send({ error: `${error.code}: ${error.message}` });
  }
});
process.send({});
