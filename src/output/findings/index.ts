import type { Figures } from '../figures.js';
import { checkConfig, checkGateway, checkJobs, checkMemory } from './agent.js';
import { SEVERITIES, type Finding, type Subject } from './finding.js';
import { checkCollectors, checkHost } from './health.js';
import { checkCoverage, checkIndexes } from './search.js';
import { checkDamage, checkSize, checkWal } from './storage.js';

const PROFILE_CHECKS = [
  checkCollectors,
  checkDamage,
  checkCoverage,
  checkIndexes,
  checkWal,
  checkSize,
  checkGateway,
  checkJobs,
  checkMemory,
  checkConfig,
];

/** Worst first. */
export function findFindings(profiles: Figures[], host: Figures, now: number): Finding[] {
  const findings: Finding[] = [];
  const subject = (figures: Figures): Subject => {
    const { profile = null } = figures;
    return {
      figures,
      host,
      now,
      hermes: profile === null ? 'hermes' : `hermes -p ${profile}`,
      found(alert, severity, summary, nextStep) {
        const critical = severity === 'critical';
        findings.push({
          alert,
          severity: critical ? 'warning' : severity,
          critical,
          profile,
          summary,
          next_step: nextStep,
        });
      },
    };
  };

  for (const check of PROFILE_CHECKS) for (const figures of profiles) check(subject(figures));
  for (const check of [checkCollectors, checkHost]) check(subject(host));

  const statResults = profiles.flatMap(({ results }) => results.filter(({ collector }) => collector === 'files'));
  if (statResults.length > 0 && statResults.every(({ samples, fault }) => samples.length === 0 && !fault)) {
    subject(host).found(
      'HermesNoStores',
      'warning',
      'No profile has a state.db.',
      'Point --hermes.home at the folder that holds state.db and profiles/.',
    );
  }

  const rank = ({ severity, critical }: Finding): number => 2 * SEVERITIES.indexOf(severity) - Number(critical);
  return findings.sort((a, b) => rank(a) - rank(b));
}
