/** Invented prose, so that the search indexes have a real vocabulary to store. The same on every machine. */

const VOCABULARY = 20_000;
const CORPUS_WORDS = 700_000;
const LETTERS = 'eeeettaaooiinnsshhrrddlcumwfgypbvk';
/** Tool output is most of a real store. */
const TOOL_FACTOR = 8;

function seededRandom(): () => number {
  let state = 1;
  return () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
}

function makeCorpus(): string {
  const random = seededRandom();
  const letter = (): string => LETTERS.charAt(random() * LETTERS.length);
  const words = Array.from({ length: VOCABULARY }, () => Array.from({ length: 2 + random() * 8 }, letter).join(''));
  // A few words are common and most are rare, as in real text.
  return Array.from({ length: CORPUS_WORDS }, () => words[Math.floor(VOCABULARY ** random()) - 1]).join(' ');
}

let corpus: string | undefined;

/** Messages of uneven length, of this many characters on average, and far longer for tool output. */
export function prose(meanLength: number): (role: string) => string {
  const source = (corpus ??= makeCorpus());
  const random = seededRandom();
  return (role) => {
    const length = Math.ceil(-Math.log(random()) * meanLength * (role === 'tool' ? TOOL_FACTOR : 1));
    const start = Math.floor(random() * (source.length - length));
    return source.slice(start, start + length);
  };
}
