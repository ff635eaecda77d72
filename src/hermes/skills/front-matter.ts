import { ifReadable } from '../../system/failure.js';
import { isMapping, type Mapping } from '../../system/values.js';
import { parseYaml } from '../yaml.js';

/** The text between the opening `---` and the next such line. */
export function frontMatterText(skillFile: string): string {
  if (!skillFile.startsWith('---')) return '';
  const text = skillFile.slice(3).replace(/\r\n?/g, '\n');
  const end = text.search(/\n---[ \t]*(?:\n|$)/);
  return end < 0 ? '' : text.slice(0, end);
}

/** Like Hermes, this splits each line at its first colon where the text is not YAML. */
export function parseFrontMatter(text: string): Mapping {
  const parsed = ifReadable(() => parseYaml(text, 'front matter') ?? {});
  if (parsed !== undefined) return isMapping(parsed) ? parsed : {};
  const pairs = text.split('\n').flatMap((line): [string, string][] => {
    const colon = line.indexOf(':');
    return colon < 0 ? [] : [[line.slice(0, colon).trim(), line.slice(colon + 1).trim()]];
  });
  return Object.fromEntries(pairs);
}
