import type { Stats } from 'node:fs';
import { surveyStore, type StoreObject } from '../hermes/store/parts.js';
import { checkTable, type TableVerdict } from '../sqlite/connect.js';
import type { Connection } from '../sqlite/driver.js';
import type { Observation } from '../sqlite/observe.js';
import { toFailure } from '../system/failure.js';
import { identity } from '../system/files.js';
import { DAY, nowSeconds } from '../system/time.js';
import { defineCollector, type ProfileContext } from './collector.js';
import { surveyUntilChange } from './whole-store.js';

/** A store that was found sound. One that is replaced, or shrinks, is no longer that store. */
interface Verdict {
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
  collect(context: ProfileContext<'store_integrity_ok', true>) {
    surveyUntilChange(context, (store, stats) => {
      const known = recentVerdict(context, stats);
      context.saveMemo(true);
      if (!known && context.kept && !context.memo) {
        // The check itself belongs to another process.
        context.continueLater();
        return { isSound: false };
      }
      const { data, fts } = known ?? checkStore(store);
      const isSound = data === true && fts !== false;
      context.emit('store_integrity_ok', data, { part: 'data' });
      context.emit('store_integrity_ok', fts, { part: 'fts' });
      context.keep(isSound ? ({ file: identity(stats), size: stats.size, fts } satisfies Verdict) : {});
      return { isSound };
    });
  },
});

/** The history's verdict serves a process's first run, for the rest of its day. */
function recentVerdict(
  { target, memo: hasRun, kept, dateBack, runAgainIn }: ProfileContext<never, true>,
  stats: Stats,
): { data: true; fts?: boolean } | undefined {
  if (hasRun || !kept || !target.reusesVerdicts) return undefined;
  const [{ file, size = 0, fts }, age] = [JSON.parse(kept.json) as Verdict, nowSeconds() - kept.at];
  if (file !== identity(stats) || stats.size < size || age < 0 || age >= DAY) return undefined;
  dateBack(kept.at);
  runAgainIn(DAY - age);
  return { data: true, fts };
}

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
