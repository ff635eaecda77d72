import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { openDatabase } from '../../src/sqlite/driver.js';

function held(file, sql) {
  const connection = openDatabase(file, { timeout: 30_000 }).exec(sql);
  return () => connection.close();
}

function replaced(file, make) {
  fs.renameSync(file, `${file}.good`);
  make();
  return () => {
    fs.rmSync(file, { recursive: true });
    fs.renameSync(`${file}.good`, file);
  };
}

/** Each puts a history into a bad state, and returns what mends it. */
export const BAD_HISTORIES = {
  'being read': (file) => held(file, 'BEGIN; SELECT count(*) FROM notes'),
  'being written': (file) => held(file, 'BEGIN IMMEDIATE'),
  locked: (file) => held(file, 'BEGIN EXCLUSIVE'),
  'a folder': (file) => replaced(file, () => fs.mkdirSync(file)),
  'a pipe': (file) => replaced(file, () => execFileSync('mkfifo', [file])),
  'from a newer release': (file) => {
    held(file, 'PRAGMA user_version = 99')();
    return () => held(file, 'PRAGMA user_version = 1')();
  },
  'without a table': (file) => {
    held(file, 'ALTER TABLE notes RENAME TO others')();
    return () => held(file, 'ALTER TABLE others RENAME TO notes')();
  },
  damaged: (file) => (fs.writeFileSync(file, 'x'.repeat(9000)), () => {}),
  deleted: (file) => (fs.rmSync(file), () => {}),
};
