import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import YAML from 'yaml';
import { writeFiles } from '../../src/demo/home.js';
import { tempFolder } from './fixtures.js';
import { RULE_FILES } from './monitoring.js';

/** The group of recording rules comes first. */
export const GROUPS = RULE_FILES.flatMap((file) => YAML.parse(fs.readFileSync(file, 'utf8')).groups).sort(
  (a, b) => Number(b.name === 'hermes-findings') - Number(a.name === 'hermes-findings'),
);
const nameOf = ({ alert, record }) => alert ?? record;

/** The shipped rules that `text` names, and those that they read. promtool's time grows with each rule at each step. */
export function groupsFor(text) {
  const rules = GROUPS.flatMap((group) => group.rules);
  const wanted = new Set();
  const visit = (source) => {
    const words = new Set(source.match(/[\w:]+/g));
    for (const rule of rules) {
      if (!words.has(nameOf(rule)) || wanted.has(rule)) continue;
      wanted.add(rule);
      visit(rule.expr);
    }
  };
  visit(text);
  return GROUPS.map((group) => ({ ...group, rules: group.rules.filter((rule) => wanted.has(rule)) })).filter(
    (group) => group.rules.length > 0,
  );
}

/** Runs the text of a promtool test file on `groups`. */
export function testRules(text, groups) {
  const folder = tempFolder();
  const order = JSON.stringify(groups.map(({ name }) => name));
  writeFiles(folder, {
    'rules.yml': JSON.stringify({ groups }),
    'test.yml': `rule_files: [rules.yml]\ngroup_eval_order: ${order}\n${text}`,
  });
  const options = { encoding: 'utf8', maxBuffer: 2 ** 28, env: { ...process.env, GOGC: '400' } };
  const { status, stdout, stderr } = spawnSync('promtool', ['test', 'rules', `${folder}/test.yml`], options);
  return { status, output: stdout + stderr };
}

export function seriesName(name, labels) {
  return `${name}{${Object.entries(labels).map(([key, value]) => `${key}=${JSON.stringify(value)}`)}}`;
}

/** The alerts that fire at `time`, each as its labels with `description`. The test expects none, so promtool lists them. */
export function alertsAt(time, { step, ...test }, groups) {
  const names = new Set(groups.flatMap(({ rules }) => rules.flatMap(({ alert }) => alert ?? [])));
  const none = [...names].map((alertname) => ({ alertname, eval_time: time, exp_alerts: [] }));
  const tests = JSON.stringify([{ ...test, alert_rule_test: none }]);
  const { status, output } = testRules(`evaluation_interval: ${step}\ntests: ${tests}`, groups);
  const read = (text) =>
    Object.fromEntries(
      [...text.matchAll(/(\w+)=("(?:\\.|[^"\\])*")/g)].map(([, key, value]) => [key, JSON.parse(value)]),
    );
  const alerts = [...output.matchAll(/Labels:(\{.*\})\s+Annotations:(\{.*\})/g)].map(([, labels, annotations]) => ({
    labels: read(labels),
    description: read(annotations).description,
  }));
  if (status !== 0 && alerts.length === 0) throw new Error(output);
  return alerts;
}
