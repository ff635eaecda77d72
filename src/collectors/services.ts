import { defineCollector } from './collector.js';

export const services = defineCollector({ name: 'services', summary: '', enabledByDefault: true, intervalSeconds: 0, metrics: {} });
