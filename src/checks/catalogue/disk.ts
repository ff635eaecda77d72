import type { Area } from '../define.js';

export const disk: Area = { name: 'disk', title: 'Disk', file: 'storage', checks: [] };
