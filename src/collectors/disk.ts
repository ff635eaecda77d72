import { defineCollector } from './collector.js';

export const disk = defineCollector({ name: 'disk', summary: '', enabledByDefault: true, intervalSeconds: 0, metrics: {} });
