import fs from 'node:fs';
import Ajv from 'ajv';
import { expect, test } from 'vitest';
import { needSampleData } from '../../support/needs.js';

const readJson = (file) => JSON.parse(fs.readFileSync(file, 'utf8'));

test.for(['fleet', 'profile'])("the %s dashboard fits Grafana's JSON Schema", (name, context) => {
  const schema = readJson(`${needSampleData(context)}/grafana-dashboard.schema.json`);
  // The schema admits only objects in an override. Grafana also takes strings (a unit, a field's name) and arrays (mappings).
  schema.definitions.DynamicConfigValue.properties.value = {};
  schema.definitions.MatcherConfig.properties.options = {};
  const validate = new Ajv({ strict: false, allErrors: true, validateFormats: false }).compile(schema);
  validate(readJson(`dashboards/${name}.json`));
  expect(validate.errors).toBeNull();
});
