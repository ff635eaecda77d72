import type { Figures } from '../figures.js';

export const SEVERITIES = ['page', 'warning', 'info'] as const;
export type Severity = (typeof SEVERITIES)[number];

/** An alert that one sample can decide, with no hold time. */
export interface Finding {
  alert: string;
  severity: Severity;
  /** The alert's `level="critical"`. */
  critical: boolean;
  profile: string | null;
  summary: string;
  next_step: string;
}

export interface Subject {
  figures: Figures;
  host: Figures;
  now: number;
  /** The `hermes` command, aimed at this profile. */
  hermes: string;
  found: (alert: string, severity: Severity | 'critical', summary: string, nextStep: string) => void;
}
