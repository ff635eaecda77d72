import type { Labels } from '../../collectors/collector.js';
import { formatCount, formatRatio } from '../format.js';
import { THRESHOLDS } from '../thresholds.js';
import type { Subject } from './finding.js';

function isStale({ figures }: Subject, index: Labels): boolean {
  return figures.get('fts_stale', index) === 1 || figures.get('fts_sync_triggers', index) < THRESHOLDS.syncTriggers;
}

/** A rebuild by hand would not last in a stale index, since new messages still would not reach it. */
function remedy(subject: Subject, index: Labels): string {
  if (isStale(subject, index))
    return `Stop every process that "${subject.hermes} doctor" lists as holding the store, then start Hermes again.`;
  return subject.figures.get('fts_rebuilding', index) === 1
    ? 'A rebuild is under way. Check that the missing documents are falling.'
    : 'Stop Hermes on this profile, back the store up, and rebuild the index as the runbook shows.';
}

export function checkCoverage(subject: Subject): void {
  const { figures, found } = subject;
  const trigram = { index: 'trigram' };
  const [coverage, content] = [figures.get('trigram_coverage_ratio'), figures.get('content_messages')];
  const seen = `Substring search covers ${formatRatio(coverage)} of ${formatCount(content)} messages`;

  if (figures.get('fts_completeness_ratio', trigram) < THRESHOLDS.completeness) {
    const missing = formatCount(figures.get('fts_missing_documents', trigram));
    const next = remedy(subject, trigram);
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

export function checkIndexes(subject: Subject): void {
  const { figures, hermes, found } = subject;
  for (const { value: completeness, labels } of figures.all('fts_completeness_ratio')) {
    const { index = '' } = labels;
    const severity = index === 'cjk' ? 'warning' : 'page';
    if (completeness < THRESHOLDS.completeness) {
      const [missing, expected] = ['missing', 'expected'].map((kind) =>
        formatCount(figures.get(`fts_${kind}_documents`, labels)),
      );
      found(
        'HermesSearchIndexIncomplete',
        severity,
        `The ${index} index lacks ${missing ?? ''} of its ${expected ?? ''} documents.`,
        remedy(subject, labels),
      );
    }
    if (isStale(subject, labels)) {
      found(
        'HermesSearchIndexStale',
        severity,
        `The ${index} index is marked stale or has lost its triggers, so new messages do not reach it.`,
        remedy(subject, labels),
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
