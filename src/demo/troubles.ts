import fs from 'node:fs';
import { MIB } from '../system/files.js';
import { HOUR, nowSeconds } from '../system/time.js';
import { configText, cronJob, gatewayState, isoTime, profileHome, skillText, writeFiles } from './home.js';
import { DEMO_OPENCLAW_FOLDER, DEMO_RETIRED_MODEL } from './launch.js';
import { Writer } from './writer.js';

/** Higher than any pid that Linux or macOS hands out. */
export const DEAD_PID = 2 ** 22 + 1;

/** Adds a case of each fault that the census lacks. Some last only while the returned connections stay open. */
export function addTroubles(root: string): Writer[] {
  const home = (name: string): string => profileHome(root, name);
  const open = (name: string): Writer => new Writer(`${home(name)}/state.db`);

  writeFiles(root, { [`${DEMO_OPENCLAW_FOLDER}/agents/main/sessions/old.jsonl`]: '{}\n'.repeat(2000) });
  writeFiles(home('fir'), {
    'skills/.archive/backup-watch/SKILL.md': skillText('backup-watch'),
    'cron/jobs.json': {
      jobs: [
        cronJob('3fa85f64a1c2', { skills: ['backup-watch'] }),
        cronJob('7c9e6679b742', { last_status: 'error', failure_streak: 3 }),
        cronJob('b5d4045c3f46', { last_delivery_error: 'chat not found' }),
        cronJob('e1671797c52e', { enabled: false, state: 'paused' }),
      ],
    },
  });
  writeFiles(home('ginkgo'), {
    'cron/ticker_heartbeat': String(nowSeconds() - 15 * HOUR),
    'cron/jobs.json': { jobs: [cronJob('9a0364b9e99b', { next_run_at: isoTime(-2 * HOUR) })] },
  });
  writeFiles(home('larch'), {
    'config.yaml': configText({ version: 33, model: DEMO_RETIRED_MODEL, compression: false }),
    'gateway_state.json': gatewayState(DEAD_PID),
    'state.db.pre-update-emergency-1.bak': fs.readFileSync(`${home('larch')}/state.db`),
  });

  const indexFault = open('hazel');
  const dataFault = open('ivy');
  damageSearchIndex(indexFault);
  damageData(dataFault);
  for (const writer of [indexFault, dataFault]) writer.close();

  const deletedWal = `${home('ivy')}/state.db-wal`;
  fs.openSync(deletedWal, 'w');
  fs.rmSync(deletedWal);

  const pinned = open('alder');
  const starved = open('juniper');
  const longReader = open('juniper');
  pinned.pinWal();
  longReader.holdRead();
  starved.churn(17 * MIB);
  return [pinned, starved, longReader];
}

/** Makes an inline index disagree with its own copy of the text. */
export function damageSearchIndex({ store }: Writer): void {
  store.unsafeMode().exec("UPDATE messages_fts_content SET c0 = 'other words' WHERE id = 1");
}

/** Leaves an index that lacks some of its table's rows, where no count reads it. */
function damageData({ store }: Writer): void {
  store.unsafeMode().exec(`
    CREATE INDEX idx_meta_value ON state_meta (value) WHERE key = 'last_vacuum';
    PRAGMA writable_schema = ON;
    UPDATE sqlite_master SET sql = replace(sql, '= ''last_vacuum''', '<> ''x''') WHERE name = 'idx_meta_value'`);
}
