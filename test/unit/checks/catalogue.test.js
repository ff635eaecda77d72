import { expect, test } from 'vitest';
import { CHECKS, THRESHOLDS } from '../../../src/checks/catalogue/index.js';
import { expressionsOf } from '../../../src/checks/catalogue/language/check.js';
import { partsOf, thresholdUses } from '../../../src/checks/catalogue/language/walk.js';

const expressions = CHECKS.flatMap(expressionsOf);

test('no two checks, thresholds or recording rules share a name', () => {
  expect(new Set(CHECKS.map(({ alert }) => alert)).size).toBe(CHECKS.length);
  const thresholds = new Set(expressions.flatMap(thresholdUses).map(({ threshold }) => threshold));
  expect([...thresholds].filter((one) => THRESHOLDS.get(one.name) !== one)).toEqual([]);
  const records = [...new Set(expressions.flatMap(partsOf))].filter(({ node }) => node.kind === 'record');
  expect(new Set(records.map(({ node }) => node.name)).size).toBe(records.length);
});

test('a check compares only with named thresholds, with 0 and 1, and with the three sync triggers', () => {
  const numbers = CHECKS.flatMap(({ levels }) => levels.flatMap(({ when }) => partsOf(when)))
    .flatMap(({ node }) => (node.kind === 'scalar' && /[<>=]/.test(node.operator) ? [node.right] : []))
    .filter((right) => typeof right === 'number');
  expect([...new Set(numbers)].sort()).toEqual([0, 1, 3]);
});
