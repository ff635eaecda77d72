import type { StoreSpec } from './store.js';

export interface CensusEntry extends StoreSpec {
  /** The size of the real store. The demo's text is shorter, and the benchmark's is not. */
  mib: number;
  memoryCharacters?: number;
  userCharacters?: number;
}

export const COMMITS_BEHIND = 872;
export const HERMES_VERSION = '0.21.3';

/**
 * A real 15-profile fleet on 2026-09-18, from the census that The SMF Works Project published, under new names. Counts
 * that it does not give are made up, among them all of oak's and pine's, and so are the reasons for the thin indexes.
 */
export const CENSUS = {
  default: {
    mib: 524.36,
    layout: 'interactive',
    sessions: 1333,
    messages: 58_471,
    tool: 33_020,
    content: 10_872,
    compacted: 87,
    interactive: 164,
    memoryCharacters: 2124,
  },
  alder: { mib: 98.09, messages: 17_388, tool: 9499, content: 5200, userCharacters: 1304 },
  birch: { mib: 98.89, messages: 11_699, tool: 9631, content: 2060 },
  cedar: { mib: 57.41, messages: 7287, tool: 5663, content: 1410, journal: 'delete' },
  dogwood: { mib: 56.7, messages: 8195, tool: 5504, content: 1702 },
  elm: { mib: 96.1, messages: 12_292, tool: 8525, content: 2570, compacted: 5040, userCharacters: 1353 },
  fir: { mib: 206.2, messages: 22_332, tool: 13_587, content: 4839, compacted: 893, memoryCharacters: 2156 },
  ginkgo: { mib: 260.51, messages: 23_921, tool: 16_205, content: 5304, compacted: 4784, userCharacters: 1259 },
  hazel: { mib: 123.34, layout: 'inline', messages: 5695 },
  ivy: { mib: 163.96, layout: 'inline', sessions: 1715, messages: 4877 },
  juniper: { mib: 160.5, layout: 'inline', messages: 11_307 },
  larch: { mib: 4.42, layout: 'interactive', sessions: 6, messages: 190, interactive: 2 },
  maple: { mib: 46.99, messages: 3456, content: 1200, trigramDocuments: 277 },
  oak: { mib: 178.4, messages: 9000, compacted: 600, userCharacters: 1316 },
  pine: { mib: 69.03, messages: 3000, compacted: 300, userCharacters: 1334 },
} satisfies Record<string, CensusEntry>;
