import { ifReadable } from '../../system/failure.js';
import { listFolder, readSmallText } from '../../system/files.js';
import type { Unit } from './service.js';

/** Instances of a template have no file of their own, only a link in one of these. */
const WANTS_FOLDERS = ['default.target.wants', 'multi-user.target.wants'];
/** systemd's own rule. It also keeps a name from passing for an option or a pattern. */
const VALID_NAME = /^\w[\w:.\\-]*(?:@[\w:.\\-]+)?\.service$/;

/** The long-running services that are defined in one of systemd's folders. A file that we may not read is skipped. */
export function readUnitFolder(folder: string, manager: Unit['manager'], userHome: string, word: string): Unit[] {
  const namesIn = (subfolder: string): string[] =>
    ifReadable(() => listFolder(`${folder}/${subfolder}`))?.map(({ name }) => name) ?? [];
  const read = (name: string): string | undefined => ifReadable(() => readSmallText(`${folder}/${name}`));

  const names = ['.', ...WANTS_FOLDERS].flatMap(namesIn).filter((name) => name.includes(word) && VALID_NAME.test(name));
  return [...new Set(names)].sort().flatMap((name) => {
    const template = name.replace(/@.*/, '@.service');
    const text = read(name) ?? read(template);
    if (!text) return [];
    const dropIns = [...new Set([template, name])].flatMap((owner) =>
      namesIn(`${owner}.d`)
        .filter((file) => file.endsWith('.conf'))
        .sort()
        .map((file) => read(`${owner}.d/${file}`)),
    );
    const specifiers = {
      '%': '%',
      h: manager === 'systemd_user' ? userHome : '/root',
      i: /@(.*)\.service$/.exec(name)?.[1] ?? '',
    };
    const { isOneShot, ...definition } = parseUnit([text, ...dropIns].join('\n'), specifiers);
    return isOneShot ? [] : { name, manager, ...definition };
  });
}

/** A later setting wins, and an empty `Environment=` clears the earlier ones. */
function parseUnit(
  text: string,
  specifiers: Record<string, string>,
): Pick<Unit, 'command' | 'environment'> & { isOneShot: boolean } {
  const unit = { command: [] as string[], environment: {} as Record<string, string>, isOneShot: false };
  for (const line of text
    .replace(/^[ \t]*[#;].*\n?/gm, '')
    .replaceAll('\\\n', ' ')
    .split('\n')) {
    const [, key, value = ''] = /^\s*(Type|ExecStart|Environment)\s*=(.*)/.exec(line) ?? [];
    const words = splitWords(value).map((one) =>
      one.replace(/%(.)/g, (all, letter: string) => specifiers[letter] ?? all),
    );
    if (key === 'Type') unit.isOneShot = words[0] === 'oneshot';
    if (key === 'ExecStart') unit.command = words;
    if (key !== 'Environment') continue;
    if (words.length === 0) unit.environment = {};
    for (const one of words) {
      const equals = one.indexOf('=');
      if (equals > 0) unit.environment[one.slice(0, equals)] = one.slice(equals + 1);
    }
  }
  return unit;
}

/** Quotes of either kind keep spaces, and a backslash keeps the next character. */
function splitWords(text: string): string[] {
  const words = text.match(/(?:\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[^\s"'\\])+/g) ?? [];
  const unescape = (part: string): string => part.replace(/\\(.)/g, '$1');
  return words.map((word) =>
    word.replace(/\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/g, (part) =>
      unescape(part.startsWith('\\') ? part : part.slice(1, -1)),
    ),
  );
}
