import { Option, type HelpConfiguration } from 'commander';
import { COLLECTORS } from '../collectors/index.js';
import { listed } from '../system/format.js';
import { ALL_SETTINGS } from './settings.js';

/** Every command takes every setting, so that they can share a config file. Its help shows those that it uses. */

const SAMPLING = /^(?!web\.|notify\.|sample\.interval)/;
const SHOWN_BY: Partial<Record<string, RegExp>> = {
  once: SAMPLING,
  report: SAMPLING,
  history: SAMPLING,
  notify: /^(?!web\.|sample\.interval)/,
  setup: /^(?!demo)/,
  accept: /^(?:config\.file|hermes\.home)$/,
  explain: /^(?:config\.file|hermes\.home)$/,
};

function settingsOf(shown = /^/): Option[] {
  const all = Object.entries(ALL_SETTINGS).filter(([name]) => shown.test(name));
  const names = COLLECTORS.map(({ name }) => name).filter((name) => `collector.${name}` in ALL_SETTINGS);
  const own = all
    .filter(([name]) => !name.startsWith('collector.'))
    .map(([name, { value, help, default: usual }]) => {
      const [first = help] = help.split(/(?<=\.) (?=\S)/);
      return new Option(`--${name}${value ? ` <${value}>` : ''}`, usual ? `${first} Default: ${usual}` : first);
    });
  const collectors = new Option('--collector.NAME', `Turn on, or with --no- off: ${listed(names)}.`);
  return all.length > own.length ? [...own, collectors] : own;
}

export const HELP: HelpConfiguration = {
  showGlobalOptions: true,
  visibleOptions: (command) =>
    command.parent
      ? [...command.options]
      : [...settingsOf(), ...command.options.filter(({ long }) => long === '--version')],
  visibleGlobalOptions: (command) => (command.parent ? settingsOf(SHOWN_BY[command.name()]) : []),
  styleTitle: (title) => title.replace('Global Options', 'Settings'),
};
