import fs from 'node:fs';
import { GENERATED_FILES } from './generated-files.js';

for (const [path, text] of Object.entries(GENERATED_FILES)) fs.writeFileSync(path, text);
