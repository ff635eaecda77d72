import { loadSettings } from '../../src/cli/load-settings.js';
import { writeFiles } from '../../src/demo/home.js';
import { tempFolder } from './fixtures.js';

export function configFile(text) {
  const folder = tempFolder();
  writeFiles(folder, { 'exporter.yml': text });
  return `${folder}/exporter.yml`;
}

export const policyOf = (text) => loadSettings({ 'config.file': configFile(text) }, {}).policy;
