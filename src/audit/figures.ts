import { capitalise } from '../system/text.js';
import { ANSWERS, CALLS, CONFIG, DISK, MEMORY, SPEND, SPENT, WORK } from './agent-figures.js';
import { figuresOf, labelOf, series, type Figure } from './figure.js';
import { MAINTENANCE, MESSAGES, SEARCH, SESSIONS, STORE } from './store-figures.js';

/** Every figure of a profile, by its key in the JSON. */
export const FIGURES = {
  ...STORE,
  ...MESSAGES,
  ...SESSIONS,
  ...SEARCH,
  ...MAINTENANCE,
  ...MEMORY,
  ...CONFIG,
  ...ANSWERS,
  ...CALLS,
  ...WORK,
  ...SPENT,
  ...SPEND,
  ...DISK,
};
export type FigureKey = keyof typeof FIGURES;

export function keysOf<Key extends string>(figures: Record<Key, Figure>): Key[] {
  return Object.keys(figures) as Key[];
}

export interface Section {
  name: string;
  title: string;
  keys: FigureKey[];
  /** What a newcomer needs to read its figures. */
  note?: string;
}

export const WEEK = 'sessions started in the last 7 days';
export const ESTIMATE = "Cost is Hermes's own estimate, not the bill.";

export const SECTIONS: Section[] = [
  { name: 'store', title: 'Store', keys: keysOf(STORE) },
  { name: 'messages', title: 'Messages', keys: keysOf(MESSAGES) },
  { name: 'sessions', title: 'Sessions by age', keys: keysOf(SESSIONS) },
  {
    name: 'search',
    title: 'Search',
    keys: keysOf(SEARCH),
    note: 'Coverage is the share of messages with text that substring search sees, which can be low by design. Complete is the share of the rows meant for an index that are in it: under 100%, the index is broken.',
  },
  { name: 'maintenance', title: 'Maintenance', keys: keysOf(MAINTENANCE) },
  { name: 'memory', title: 'Memory and skills', keys: keysOf(MEMORY) },
  { name: 'config', title: 'Config', keys: keysOf(CONFIG) },
  {
    name: 'answers',
    title: 'Answers',
    keys: keysOf(ANSWERS),
    note: "These count people's messages in chats, over the last 24 hours. Hermes gave up on one that failed, and left no reason for one that is unanswered.",
  },
  {
    name: 'calls',
    title: 'Calls of models and tools',
    keys: keysOf(CALLS),
    note: 'From agent.log, over the last 24 hours. Up to a fifth of tool calls fail when all is well. A shared gateway has the calls of all its profiles.',
  },
  { name: 'work', title: 'Gateway and cron', keys: keysOf(WORK) },
  {
    name: 'spent',
    title: 'Spend',
    keys: keysOf(SPENT).filter((key) => !SPENT[key].isHidden),
    note: `${ESTIMATE} Two figures are the least and the most that it can be, where the history does not reach back far enough.`,
  },
  {
    name: 'spend',
    title: capitalise(WEEK),
    keys: keysOf(SPEND),
    note: 'A plus after a cost marks one that leaves out unpriced tokens.',
  },
  { name: 'disk', title: 'Disk', keys: keysOf(DISK) },
];

/** The figures that tell most about a profile, by the title of their group in the page's table. */
export const OVERVIEW = {
  Store: ['size_bytes', 'wal_bytes', 'messages', 'compacted_ratio'],
  Search: ['trigram_coverage_ratio', 'trigram_completeness_ratio'],
  'Memory used': ['memory_percent', 'user_percent'],
  Spent: ['spent_day_usd', 'spent_week_usd'],
  Disk: ['home_bytes'],
  '': ['gateway', 'model'],
} satisfies Record<string, FigureKey[]>;

/** The columns of the report's table, and those that it gains where there is room. */
export const FIRST_SCREEN: FigureKey[] = [...OVERVIEW.Store, ...OVERVIEW.Search, ...OVERVIEW['Memory used']];
export const WIDE_SCREEN: FigureKey[] = [...OVERVIEW.Spent, 'gateway', 'scheduled_jobs'];

/** Those of the Markdown's table. */
export const IN_A_POST: FigureKey[] = [
  'size_bytes',
  'messages',
  'trigram_coverage_ratio',
  'memory_percent',
  'answered_turns',
  'spent_week_usd',
];

/** How a store grows, as in "+28.5 MB, +2,941 messages, +0 indexed". A trend and a comparison lead with these. */
export const GROWTH: FigureKey[] = ['size_bytes', 'messages', 'trigram_documents'];
export const TREND_KEYS: FigureKey[] = [...GROWTH, 'memory_percent'];
export const HEADLINE_CHANGES: FigureKey[] = [...GROWTH, 'sessions', 'skills', 'scheduled_jobs', ...OVERVIEW.Disk];

const version = figuresOf('version');

export const ROOT_FIGURES = {
  hermes_version: version('Hermes version', 'text', labelOf('install_info', 'version')),
  commits_behind: version('Commits behind', 'count', series('commits_behind')),
};
