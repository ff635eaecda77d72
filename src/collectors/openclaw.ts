import { findOpenClaw, OPENCLAW_STATES, readOpenClaw } from '../hermes/openclaw.js';
import { readOpenClawVersion } from '../hermes/version/openclaw.js';
import { MINUTE } from '../system/time.js';
import { defineCollector } from './collector.js';

export const openclaw = defineCollector({
  name: 'openclaw',
  summary: 'An OpenClaw folder beside Hermes. With no folder there are no series.',
  enabledByDefault: true,
  intervalSeconds: 15 * MINUTE,
  metrics: {},
  hostMetrics: {
    openclaw_info: {
      help: "Always 1; the label is OpenClaw's version. Absent where that is unknown.",
      labels: { version: 'Such as `2026.9.6`' },
    },
    openclaw_state: {
      help: '1 for the state that OpenClaw is in, and 0 for the others.',
      labels: { state: OPENCLAW_STATES },
    },
    openclaw_size_bytes: { help: "Size of OpenClaw's databases and session folders." },
  },
  collectHost({ target, emit }) {
    const folder = findOpenClaw(target.openclawFolders);
    if (folder === undefined) return;
    const found = readOpenClaw(folder);
    const version = readOpenClawVersion(folder);
    if (version) emit('openclaw_info', 1, { version });
    for (const state of OPENCLAW_STATES) emit('openclaw_state', state === found.state, { state });
    emit('openclaw_size_bytes', found.bytes);
  },
});
