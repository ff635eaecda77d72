import { PARTS, surveyStore, type Part, type StoreObject } from '../hermes/store/parts.js';
import { INDEX_NAMES, INDEX_TABLES, type IndexName } from '../hermes/store/schema.js';
import { quoteName } from '../sqlite/connect.js';
import type { Connection } from '../sqlite/driver.js';
import { keyOfFiles } from '../system/files.js';
import { HOUR } from '../system/time.js';
import { sum } from '../system/values.js';
import { defineCollector } from './collector.js';
import { changeSinceSurvey, surveyWholeStore } from './whole-store.js';

interface Usage {
  bytes: [Part, number][];
  blocks: [IndexName, number][];
}

export const pages = defineCollector({
  name: 'pages',
  summary: 'Where the bytes of `state.db` go, as of its last checkpoint. It takes no lock.',
  enabledByDefault: true,
  intervalSeconds: HOUR,
  heavy: true,
  readsStore: true,
  metrics: {
    store_part_bytes: {
      help: 'Bytes in use by a part of the store, with its b-tree indexes. Free pages are in no part.',
      labels: { part: PARTS },
    },
    fts_blocks: {
      help: 'Storage blocks of the search index. Merges change it, and it says nothing of coverage.',
      labels: { index: INDEX_NAMES },
    },
  },
  whatChanged: changeSinceSurvey,
  collect(context) {
    const { memo, emit } = context;
    surveyWholeStore(context, (store, stats) => {
      // Only the main file is read.
      const usage = memo<Usage>('usage').reuse(keyOfFiles([stats]), Infinity, () => addUp(surveyStore(store, measure)));
      for (const [part, bytes] of usage.bytes) emit('store_part_bytes', bytes, { part });
      for (const [index, blocks] of usage.blocks) emit('fts_blocks', blocks, { index });
      return usage.bytes.length > 0;
    });
  },
});

function measure(connection: Connection, { name, kind }: StoreObject): { bytes: number; rows: number } {
  if (kind === 'virtual') return { bytes: 0, rows: 0 };
  const value = (sql: string, ...values: string[]): number =>
    connection
      .prepare<string[], number>(sql)
      .pluck()
      .get(...values) ?? 0;
  return {
    bytes: value('SELECT pgsize FROM dbstat WHERE name = ? AND aggregate = TRUE', name),
    rows: kind === 'table' && name.endsWith('_data') ? value(`SELECT count(*) FROM ${quoteName(name)}`) : 0,
  };
}

function addUp(measured: [StoreObject, { bytes: number; rows: number }][]): Usage {
  return {
    bytes: PARTS.flatMap((part): Usage['bytes'] => {
      const sizes = measured.filter(([object]) => object.part === part).map(([, { bytes }]) => bytes);
      return sizes.length > 0 ? [[part, sum(sizes)]] : [];
    }),
    blocks: INDEX_NAMES.flatMap((index): Usage['blocks'] => {
      const data = measured.find(([{ name }]) => name === `${INDEX_TABLES[index]}_data`);
      return data ? [[index, data[1].rows]] : [];
    }),
  };
}
