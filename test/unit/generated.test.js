import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { GENERATED_FILES } from '../../scripts/generated-files.js';

test.each(Object.keys(GENERATED_FILES))('%s is up to date; if not, run "npm run generate"', (file) => {
  expect(fs.readFileSync(file, 'utf8')).toBe(GENERATED_FILES[file]);
});

test('every link between the docs leads to a file, and to a heading of it', () => {
  const pages = [
    'README.md',
    'CHANGELOG.md',
    'src/README.md',
    'test/README.md',
    ...fs.readdirSync('docs', { recursive: true }).map((name) => `docs/${name}`),
  ].filter((name) => name.endsWith('.md'));
  const anchorsOf = (page) =>
    [...fs.readFileSync(page, 'utf8').matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const dead = pages.flatMap((page) =>
    [...fs.readFileSync(page, 'utf8').matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].flatMap(
      ([link, file, anchor]) => {
        const target = file ? path.join(path.dirname(page), file) : page;
        return fs.existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : `${page}: ${link}`;
      },
    ),
  );
  expect(dead).toEqual([]);
});

test("the skill's description fits the 57 characters that Hermes shows the agent", () => {
  const [, description] = /^description: (.*)/m.exec(fs.readFileSync('deploy/skills/fleet-audit/SKILL.md', 'utf8'));
  expect([description.length <= 57, description]).toEqual([true, expect.stringMatching(/^Use when/)]);
});
