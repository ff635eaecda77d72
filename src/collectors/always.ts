import { IGNORED_REASONS } from '../hermes/profiles.js';
import { REASONS } from '../system/failure.js';
import type { MetricDefinition } from './collector.js';

const collector = "a collector's name, or `discovery`";

/** The series that the exporter publishes whichever collectors are on. */
export const always = {
  metrics: {
    profile_info: { help: '1 for each profile found, and for those last known while their root cannot be read.' },
    profile_paused: { help: "1 while the profile's own pause file exists." },
    pause_timestamp_seconds: {
      help: "When the pause file was made. The root's own has no profile.",
      onlyOnFault: true,
    },
    collector_success: {
      help: '1 while the collector has figures, fresh or last good, and 0 when it has failed. Absent before its first result.',
      labels: { collector },
    },
    collector_error: {
      help: '1 while the collector is failing.',
      labels: { collector, reason: Object.keys(REASONS) },
      onlyOnFault: true,
    },
    collector_held: { help: '1 while it serves its last good figures.', labels: { collector }, unpublished: true },
    collector_duration_seconds: { help: 'How long the last sample took.', labels: { collector } },
    collector_last_success_timestamp_seconds: {
      help: 'When the figures were last known to be right.',
      labels: { collector },
    },
  },
  rootMetrics: {
    root_info: {
      help: 'Always 1; the labels say where the root is.',
      labels: { path: "the root's folder", hostname: "the host's name" },
    },
    ignored_directories: { help: 'Folders under profiles/ that are no profile.', labels: { reason: IGNORED_REASONS } },
    paused: { help: '1 while the pause file exists.' },
  },
  hostMetrics: {
    collector_interval_seconds: { help: 'How often the collector runs; 0 for every scrape.', labels: { collector } },
    exporter_build_info: {
      help: 'Always 1; the labels give the versions in use.',
      labels: { version: "the exporter's version", node: "Node's version", sqlite: "SQLite's version" },
    },
  },
} satisfies Record<string, Record<string, MetricDefinition>>;
