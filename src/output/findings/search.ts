import { formatCount, formatRatio } from '../format.js';
import { THRESHOLDS } from '../thresholds.js';
import type { Subject } from './finding.js';

const REBUILD = 'Stop Hermes on this profile, back the store up, and rebuild the index as the runbook shows.';
const WAIT = 'A rebuild is under way. Check that the missing documents are falling.';

export function checkCoverage({ figures, found }: Subject): void {
  const trigram = { index: 'trigram' };
  const [coverage, content] = [figures.get('trigram_coverage_ratio'), figures.get('content_messages')];
  const seen = `Substring search covers ${formatRatio(coverage)} of ${formatCount(content)} messages`;

  if (figures.get('fts_completeness_ratio', trigram) < THRESHOLDS.completeness) {
    const missing = formatCount(figures.get('fts_missing_documents', trigram));
    const next = figures.get('fts_rebuilding', trigram) === 1 ? WAIT : REBUILD;
    if (coverage < THRESHOLDS.coverageWithHole)
      found('HermesTrigramCoverageLow', 'page', `${seen}: ${missing} rows are missing from the index.`, next);
  } else if (coverage < THRESHOLDS.coverageByDesignWarning) {
    const pages = coverage < THRESHOLDS.coverageByDesignPage && content >= THRESHOLDS.coverageMinContent;
    found(
      'HermesTrigramCoverageLow',
      pages ? 'page' : 'warning',
      `${seen}: Hermes leaves cron and subagent rows out by design.`,
      'A rebuild would change nothing. If word search is enough for those sessions, demote the alert.',
    );
  }
}

export function checkIndexes({ figures, hermes, found }: Subject): void {
  for (const { value: completeness, labels } of figures.all('fts_completeness_ratio')) {
    const { index = '' } = labels;
    const severity = index === 'cjk' ? 'warning' : 'page';
    if (completeness < THRESHOLDS.completeness) {
      const [missing, expected] = ['missing', 'expected'].map((kind) =>
        formatCount(figures.get(`fts_${kind}_documents`, labels)),
      );
      const next = figures.get('fts_rebuilding', labels) === 1 ? WAIT : REBUILD;
      found(
        'HermesSearchIndexIncomplete',
        severity,
        `The ${index} index lacks ${missing ?? ''} of its ${expected ?? ''} documents.`,
        next,
      );
    }
    if (figures.get('fts_stale', labels) === 1 || figures.get('fts_sync_triggers', labels) < THRESHOLDS.syncTriggers) {
      found(
        'HermesSearchIndexStale',
        severity,
        `The ${index} index is marked stale or has lost its triggers, so new messages do not reach it.`,
        `Stop every process that "${hermes} doctor" lists as holding the store, then start Hermes again.`,
      );
    }
  }
  if (figures.get('store_integrity_ok', { part: 'fts' }) === 0) {
    found(
      'HermesSearchIndexMalformed',
      'warning',
      'SQLite finds fault with a search index.',
      `Try a search in Hermes. If it fails, stop Hermes and run "${hermes} sessions repair".`,
    );
  }
}
