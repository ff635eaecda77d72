import { surveyStore, type StoreObject } from '../hermes/store/parts.js';
import { checkTable, type TableVerdict } from '../sqlite/connect.js';
import type { Connection } from '../sqlite/driver.js';
import type { Observation } from '../sqlite/observe.js';
import { toFailure } from '../system/failure.js';
import { identity } from '../system/files.js';
import { DAY, nowSeconds } from '../system/time.js';
import { defineCollector } from './collector.js';
import { PAST } from '../system/memo.js';
import { changeSinceSurvey, surveyWholeStore } from './whole-store.js';

/** A store that was found sound. One that is replaced, or shrinks, is no longer that store. */
interface SoundStore {
  file?: string;
  size?: number;
  fts?: boolean;
}

export const integrity = defineCollector({
  name: 'integrity',
  summary: "SQLite's `integrity_check`, table by table, as of the last checkpoint. It takes no lock.",
  enabledByDefault: true,
  intervalSeconds: DAY,
  heavy: true,
  readsStore: true,
  metrics: {
    store_integrity_ok: {
      help: '0 if two separate connections found damage: data is any b-tree, and fts is the content of a search index.',
      labels: { part: ['data', 'fts'] },
    },
  },
  whatChanged: changeSinceSurvey,
  collect(context) {
    const { target, emit, memo, dateBack, continueLater } = context;
    surveyWholeStore(context, (store, stats) => {
      const past = memo<SoundStore>(PAST);
      const { value: known = {}, at: checkedAt = 0 } = past;
      const now = nowSeconds();
      const age = now - checkedAt;
      const looked = memo<true>('looked at the history');
      // Skip the check if the history has today's result for this store.
      const mayReuse = past.isFromHistory && !looked.value;
      const isSameStore = known.file === identity(stats) && stats.size >= (known.size ?? 0);
      const isReused = mayReuse && target.reusesIntegrity && isSameStore && age >= 0 && age < DAY;
      looked.save(true);
      if (mayReuse && !isReused) {
        // This turn is in a child that must not be held up.
        continueLater();
        return false;
      }
      const { data, fts } = isReused ? { data: true, fts: known.fts } : checkStore(store);
      const isSound = data === true && fts !== false;
      emit('store_integrity_ok', data, { part: 'data' });
      emit('store_integrity_ok', fts, { part: 'fts' });
      if (!isReused) past.save(isSound ? { file: identity(stats), size: stats.size, fts } : {}, undefined, now);
      dateBack(isReused ? checkedAt : now);
      return isSound;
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
