import fs from 'node:fs';
import path from 'node:path';

export function findProgram(name) {
  return process.env.PATH.split(path.delimiter)
    .map((folder) => path.join(folder, name))
    .find((file) => fs.existsSync(file));
}

/** Skips the test, with a message, where a program is missing. In CI that is a failure. */
export function needPrograms({ skip }, ...names) {
  const missing = names.filter((name) => !findProgram(name));
  if (missing.length === 0) return;
  const message = `needs ${missing.join(', ')} on the PATH; .ci/run names the Debian packages`;
  if (process.env.CI === 'true') throw new Error(message);
  console.warn(`Skipped: ${message}`);
  skip(message);
}

export function needRoot({ skip }) {
  skip(process.getuid() !== 0, 'needs root, to act as other users');
}

/** The folder of files from outside the project. */
export function needSampleData({ skip }) {
  skip(!process.env.HERMES_SAMPLE_DATA, 'needs HERMES_SAMPLE_DATA, a folder of stores written by real Hermes releases');
  return process.env.HERMES_SAMPLE_DATA;
}
