import { surveyStore, type StoreObject } from '../hermes/store/parts.js';
import type { Connection } from '../sqlite/connect.js';
import type { Observation } from '../sqlite/observe.js';
import { checkTable, type TableVerdict } from '../sqlite/table-check.js';
import { toFailure } from '../system/failure.js';
import { DAY } from '../system/time.js';
import { defineCollector } from './collector.js';
import { surveyUntilChange } from './whole-store.js';

export const integrity = defineCollector({
  name: 'integrity',
  summary: "SQLite's `integrity_check`, table by table, as of the last checkpoint. It takes no lock.",
  enabledByDefault: false,
  intervalSeconds: DAY,
  heavy: true,
  metrics: {
    store_integrity_ok: {
      help: '0 if two separate connections found damage: data is any b-tree, and fts is the content of a search index.',
      labels: { part: ['data', 'fts'] },
    },
  },
  collect(context) {
    surveyUntilChange(context, (store) => {
      const { data, fts } = checkStore(store);
      context.emit('store_integrity_ok', data, { part: 'data' });
      context.emit('store_integrity_ok', fts, { part: 'fts' });
      return { isSound: data === true && fts !== false };
    });
  },
});

function checkStore(store: Pick<Observation, 'path' | 'checkAllowed'>): { data?: boolean; fts?: boolean } {
  try {
    const findings = surveyStore(store, check);
    if (findings.length === 0) return {};
    const suspects = findings.filter(([, finding]) => finding === 'damaged').map(([{ name }]) => name);
    const confirmed =
      suspects.length === 0
        ? []
        : surveyStore(
            store,
            (connection, object) => suspects.includes(object.name) && check(connection, object) === 'damaged',
          );
    const isSound = (kind: StoreObject['kind']): boolean =>
      !confirmed.some(([object, damaged]) => damaged && object.kind === kind);
    const hasCheckedIndex = findings.some(([{ kind }, finding]) => kind === 'virtual' && finding !== 'unchecked');
    return { data: isSound('table'), fts: hasCheckedIndex ? isSound('virtual') : undefined };
  } catch (error) {
    // Too damaged to list its tables.
    if (toFailure(error).reason === 'corrupt') return { data: false };
    throw error;
  }
}

function check(connection: Connection, { name, kind }: StoreObject): TableVerdict {
  // A table's check covers its indexes.
  return kind === 'index' ? 'unchecked' : checkTable(connection, name);
}
