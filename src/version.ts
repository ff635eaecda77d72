import { createRequire } from 'node:module';

export const NAME = 'hermes-fleet-exporter';
export const { version: VERSION } = createRequire(import.meta.url)('../package.json') as { version: string };
