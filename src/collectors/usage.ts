import { defineCollector } from './collector.js';

export const usage = defineCollector({ name: 'usage', summary: '', enabledByDefault: true, intervalSeconds: 0, metrics: {} });
