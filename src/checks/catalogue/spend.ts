import type { Area } from '../define.js';

export const spend: Area = { name: 'spend', title: 'Spend', file: 'agent', checks: [] };
