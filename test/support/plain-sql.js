/** What an operator's own SQL says of a store: the yardstick for the exporter's counts. */
export function plainCounts(connection) {
  const value = (sql) => connection.prepare(sql).pluck().get();
  const exists = (name) => value(`SELECT count(*) FROM sqlite_master WHERE name = '${name}'`) > 0;
  const where = (condition) => value(`SELECT count(*) FROM messages WHERE ${condition}`);
  return {
    rows: where('true'),
    ...Object.fromEntries(['user', 'assistant', 'tool', 'system'].map((role) => [role, where(`role = '${role}'`)])),
    content: where("role <> 'tool' AND content IS NOT NULL AND content <> ''"),
    compacted: where('compacted = 1'),
    oldest: value('SELECT min(timestamp) FROM messages'),
    newest: value('SELECT max(timestamp) FROM messages'),
    indexes: ['messages_fts', 'messages_fts_trigram'].filter(exists).map((table) => {
      const source = exists(`${table}_src`) ? `${table}_src` : 'messages';
      return {
        documents: value(`SELECT count(*) FROM ${table}_docsize`),
        expected: value(`SELECT count(*) FROM ${source}`),
        missing: value(`SELECT count(*) FROM ${source} WHERE id NOT IN (SELECT id FROM ${table}_docsize)`),
      };
    }),
  };
}
