import type { Audit } from '../audit/audit.js';
import type { Phrase } from '../system/phrase.js';
import type { Cell, Tone } from './cells.js';
import type { Table } from './tables.js';

/** What the text, the Markdown and the page are all made of. */

export type Sentence = string | Phrase;

export type Block =
  | { kind: 'verdict'; audit: Audit }
  /** On the page, `id` is its anchor, and a `remark` stands beside its title. */
  | { kind: 'section'; id: string; title: string; remark?: string; blocks: Block[] }
  | { kind: 'text' | 'note'; text: Sentence }
  | { kind: 'list'; items: Sentence[] }
  | { kind: 'facts'; facts: Fact[] }
  | { kind: 'figures'; figures: { label: string; cell: Cell }[] }
  | { kind: 'table'; label: string; table: Table };

export interface Fact {
  label: string;
  text: Sentence;
  tone?: Tone;
}

export const toPhrase = (text: Sentence): Phrase => (typeof text === 'string' ? [text] : text);

/** Each of these gives nothing where it would be empty. */
export const section = (id: string, title: string, blocks: Block[], remark?: string): Block[] =>
  blocks.length > 0 ? [{ kind: 'section', id, title, remark, blocks }] : [];
export const paragraph = (sentences: string[]): Block[] =>
  sentences.length > 0 ? [{ kind: 'text', text: sentences.join(' ') }] : [];
export const note = (text: Sentence | false | undefined): Block[] => (text ? [{ kind: 'note', text }] : []);
export const list = (items: Sentence[]): Block[] => (items.length > 0 ? [{ kind: 'list', items }] : []);
export const table = (label: string, own: Table): Block[] =>
  own.rows.length > 0 ? [{ kind: 'table', label, table: own }] : [];
export const facts = (own: Fact[]): Block[] => (own.length > 0 ? [{ kind: 'facts', facts: own }] : []);
