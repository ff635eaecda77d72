import { createRequire } from 'node:module';
import path from 'node:path';

export const NAME = 'hermes-fleet-exporter';

// By the package's name, since the build moves this code to another folder.
const require = createRequire(import.meta.url);
export const PACKAGE_FOLDER = path.dirname(require.resolve(`${NAME}/package.json`));
export const { version: VERSION } = require(`${NAME}/package.json`) as { version: string };
