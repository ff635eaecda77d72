import { expect, test } from 'vitest';
import { cronJob } from '../../../src/demo/home.js';
import { readConfig } from '../../../src/hermes/config.js';
import { expectForEachProfile } from '../../support/cases.js';
import { makeHome } from '../../support/fixtures.js';

const config = (text) => ({ 'config.yaml': text });

test('memory limits are read as Hermes reads them, and never fall back after an error', () => {
  const limit = (value) => config(`memory:\n  memory_char_limit: ${value}\n`);
  return expectForEachProfile(
    {
      'no config': [{}, 2200],
      'an empty config': [config('# nothing\n'), 2200],
      'a null section': [config('memory:\n'), 2200],
      underscores: [limit('3_000'), 3000],
      octal: [limit('0100'), 64],
      'a key twice': [config('memory: {memory_char_limit: 1}\nmemory: {memory_char_limit: 2}'), 2],
      'a merge key': [config('x: &x {memory_char_limit: 5}\nmemory: {<<: *x}'), 5],
      'a BOM and CRLF': [config('\ufeffmemory:\r\n  memory_char_limit: 7\r\n'), 7],
      'lone CRs': [config('memory:\r  memory_char_limit: 7\r'), 7],
      'switched off': [config('memory: {memory_enabled: off}'), undefined],
      'a variable': [limit('${LIMIT}'), undefined],
      'a thousands separator': [limit('3,000'), 'invalid'],
      'a tab': [config('memory:\n\tmemory_char_limit: 7'), 'invalid'],
      'a list': [config('- a'), 'invalid'],
      'UTF-16': [config(Buffer.from('\ufeffmemory: {}', 'utf16le')), 'invalid'],
      'an alias to nowhere': [config('memory: *x'), 'invalid'],
      'two documents': [config('a: 1\n---\nb: 2'), 'invalid'],
    },
    (metrics, profile) =>
      metrics.reason('memory', profile) ?? metrics.get('memory_limit_characters', { profile, file: 'memory' }),
  );
});

test('memory percent is not clamped, and is absent without a limit', () =>
  expectForEachProfile(
    {
      'no file': [{}, [0, 0]],
      'over the limit': [{ ...config('memory: {user_char_limit: 4}'), 'memories/USER.md': '😀12345' }, [6, 150]],
      'a limit of 0': [{ ...config('memory: {user_char_limit: 0}'), 'memories/USER.md': 'x' }, [1, undefined]],
      'CRLF, a BOM and a duplicate': [
        { ...config('memory: {user_char_limit: 10}'), 'memories/USER.md': '\ufeffab\r\n§\r\ncd\r\n§\r\nab\r\n' },
        [7, 70],
      ],
    },
    (metrics, profile) =>
      ['memory_characters', 'memory_used_percent'].map((name) => metrics.get(name, { profile, file: 'user' })),
  ));

test('every form of the model', () =>
  expectForEachProfile(
    {
      none: [config('model: ""'), undefined],
      text: [config('model: vendor/alpha-1'), 'vendor/alpha-1 auto'],
      usual: [config('model: {default: alpha-1, provider: acme}'), 'alpha-1 acme'],
      alias: [config('model: {default: "", name: alpha-1}\nprovider: last'), 'alpha-1 last'],
      nested: [config('model: {provider: auto, default: {provider: acme, model: alpha-1}}'), 'alpha-1 acme'],
      variable: [config('model: {default: "${MODEL}"}'), undefined],
    },
    (metrics, profile) =>
      metrics.all('model_info', { profile }).map(({ labels }) => `${labels.model} ${labels.provider}`)[0],
  ));

test('config version and compression', () =>
  expectForEachProfile(
    {
      unset: [config(''), [undefined, 1]],
      text: [config('_config_version: "33"\ncompression: {enabled: "Yes"}'), [33, 1]],
      junk: [config('_config_version: true\ncompression: {enabled: "on"}'), [undefined, 0]],
      off: [config('_config_version: 41\ncompression: {enabled: no}'), [41, 0]],
      variable: [config('compression: {enabled: "${ON}"}'), [undefined, undefined]],
    },
    (metrics, profile) => ['config_version', 'compression_enabled'].map((name) => metrics.get(name, { profile })),
  ));

test('retired models are found in every place that selects one', () =>
  expectForEachProfile(
    {
      main: [config('model: Acme/Old-1'), 1],
      'a longer name': [config('model: bold-1'), 0],
      fallbacks: [
        config(
          'fallback_providers: [{provider: a, model: old-1}, {model: old-1}]\nfallback_model: {provider: a, model: old-1}\ncron: {model: old-1}',
        ),
        3,
      ],
      jobs: [
        { 'cron/jobs.json': [cronJob('a', { model: 'old-1' }), cronJob('b', { model: 'old-1', enabled: false })] },
        1,
      ],
    },
    (metrics, profile) => metrics.get('retired_model_references', { profile, model: 'old-1' }),
    ['--retired-models', 'other,old-1'],
  ));

test("the administrator's config lies over the profile's", () => {
  const { root } = makeHome({
    default: {
      ...config('memory: {memory_char_limit: 1, user_char_limit: 2}\nmodel: {default: a}'),
      'managed.yaml': 'memory: {memory_char_limit: 9}\nmodel:',
    },
  });
  expect(readConfig(root, `${root}/managed.yaml`)).toEqual({
    memory: { memory_char_limit: 9, user_char_limit: 2 },
    model: { default: 'a' },
  });
});

test('a broken file fails the collectors that need it, and no other', async () => {
  const home = makeHome({
    default: { store: { messages: 1 }, ...config('a: ['), 'cron/jobs.json': [cronJob('a')] },
    skilled: { ...config('a: ['), 'cron/jobs.json': [cronJob('a', { skills: ['x'] })] },
    jobs: { ...config(''), 'cron/jobs.json': '{"jobs": [' },
  });
  const failing = ['config/default', 'config/skilled', 'cron/jobs', 'cron/skilled', 'memory/default', 'memory/skilled'];
  expect((await home.once()).failures).toEqual(failing.map((job) => `${job}: invalid`));
});
