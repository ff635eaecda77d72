import fs from 'node:fs';
import { expect, test } from 'vitest';
import { GENERATED_FILES } from '../../scripts/generated-files.js';

test.each(Object.keys(GENERATED_FILES))('%s is up to date; if not, run "npm run generate"', (file) => {
  expect(fs.readFileSync(file, 'utf8')).toBe(GENERATED_FILES[file]);
});
