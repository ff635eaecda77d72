import fs from 'node:fs';
import bcrypt from 'bcryptjs';
import { expect, test, vi } from 'vitest';
import { watchWebConfig } from '../../src/web/web-config.js';
import { tempFolder } from '../support/fixtures.js';

const ONE_USER = `basic_auth_users:\n  prometheus: ${bcrypt.hashSync('secret', 4)}\n`;

function start(text) {
  const file = `${tempFolder()}/web.yml`;
  const log = { warn: vi.fn(), error: vi.fn() };
  fs.writeFileSync(file, text);
  return { file, log, current: watchWebConfig(file, log) };
}

test.each([
  'basic_auth_users:',
  '\ufeffbasic_auth_users: \r\n',
  'basic_auth_users:\n  # prometheus: a hash\n',
  'basic_auth_users: {}\n',
  'tls_server_config:\nbasic_auth_users: ~\n',
])('%j is refused, as it would serve anyone', (text) => {
  expect(() => start(text)).toThrow(/basic_auth_users has no user/);
});

test.each(['', 'tls_server_config:\n'])('%j starts an open server, and logs that', (text) => {
  const { file, log, current } = start(text);
  expect([current().users.size, current().tls]).toEqual([0, undefined]);
  expect(log.warn.mock.calls).toEqual([[expect.stringContaining('the server is open'), { file }]]);
});

test('an open server gains users on a reload, and then does not lose them', () => {
  const { file, log, current } = start('');
  for (const text of [ONE_USER, '']) {
    fs.writeFileSync(file, text);
    expect([...current().users.keys()]).toEqual(['prometheus']);
  }
  expect(log.error.mock.calls).toEqual([[expect.any(String), { error: 'removing the last user needs a restart' }]]);
});

test('a server with a user is not called open', () => {
  expect(start(ONE_USER).log.warn).not.toHaveBeenCalled();
});
