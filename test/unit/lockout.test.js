import fs from 'node:fs';
import { expect, test } from 'vitest';
import { toFailure, toFailureIn } from '../../src/system/failure.js';
import { makeHome } from '../support/fixtures.js';
import { needRoot } from '../support/needs.js';

const [OWNER, OTHER] = [61_001, 61_002];
const AS_OWNER = /^cannot read \S+ \(EACCES\); run the exporter as its owner$/;

test.for([
  [
    'root rewrote the file',
    OWNER,
    ['cron/jobs.json', 0, 0o600],
    /json belongs to uid 0 with mode 600, so Hermes \(uid 61001\) is locked out of it too; give it to uid 61001 with chown$/,
  ],
  ['root made the folder', OWNER, ['cron', 0, 0o700], /cron belongs to uid 0 with mode 700, so Hermes/],
  [
    'the owner may not read their own file',
    OWNER,
    ['cron/jobs.json', OWNER, 0o200],
    /has mode 200, so Hermes .* chmod$/,
  ],
  ["another user meets root's file", OTHER, ['cron/jobs.json', 0, 0o600], /locked out of it too/],
  ["another user meets the owner's file", OTHER, ['cron/jobs.json', OWNER, 0o600], AS_OWNER],
  ['another user may not enter the home', OTHER, ['', OWNER, 0o700], AS_OWNER],
  ["the file's group may include the owner", OTHER, ['cron/jobs.json', 61_003, 0o640], AS_OWNER],
])('a refusal names the right remedy where %s', ([, reader, [name, uid, mode], expected], context) => {
  needRoot(context);
  const { root } = makeHome({ default: { 'cron/jobs.json': [] } });
  fs.chownSync(root, OWNER, OWNER);
  fs.chmodSync(root, 0o755);
  fs.chownSync(`${root}/${name}`, uid, uid);
  fs.chmodSync(`${root}/${name}`, mode);

  let failure;
  process.seteuid(reader);
  try {
    fs.readFileSync(`${root}/cron/jobs.json`);
  } catch (error) {
    failure = toFailureIn(root, toFailure(error));
  } finally {
    process.seteuid(0);
  }
  expect([failure.reason, failure.message]).toEqual(['permission', expect.stringMatching(expected)]);
});
