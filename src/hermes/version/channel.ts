import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { ifReadable } from '../../system/failure.js';
import { readSmallText } from '../../system/files.js';
import { asMapping, asText, type Mapping } from '../../system/values.js';
import { unwatched } from '../../system/watch.js';
import { readConfig } from '../config.js';
import type { Checkout } from './git.js';

/** Hermes follows an update channel: `main` is that branch, `stable` is the latest release, and there are others. */

const OFFICIAL_ORIGIN = /github\.com[:/]NousResearch\/hermes-agent(?:\.git)?\/?$/i;
/** The version does not tell which code puts an official checkout on `stable`. This function of Hermes's does. */
const STABLE_BY_DEFAULT = 'def _tracks_official_origin';

export function asChannel(value: unknown): string | undefined {
  return asText(value)?.toLowerCase();
}

/** What `hermes update --set-channel` recorded for this install. One config.yaml may serve several. */
export function chosenChannel(folder: string, root: string, managedConfig: string | undefined): string | undefined {
  const records = asMapping(asMapping(ifReadable(() => readConfig(root, managedConfig))?.update).installs);
  const realFolder = ifReadable(() => fs.realpathSync.native(folder)) ?? folder;
  const id = createHash('sha256').update(realFolder).digest('hex').slice(0, 16);
  // The id is made from Hermes's path, and we may see the home mounted elsewhere.
  const isThisInstall = ({ path }: Mapping): boolean =>
    path === folder || (folder === `${root}/hermes-agent` && !!asText(path)?.endsWith('/.hermes/hermes-agent'));
  const record = records[id] ?? Object.values(records).map(asMapping).find(isThisInstall);
  return asChannel(asMapping(record).channel);
}

/** The channel of an install for which none was chosen. */
export function defaultChannel(packageFolder: string | undefined, checkout: Checkout | undefined): string {
  if (packageFolder === undefined || !OFFICIAL_ORIGIN.test(checkout?.originUrl ?? '')) return 'main';
  // This file changes only with the commit.
  const source = unwatched(() => ifReadable(() => readSmallText(`${packageFolder}/update_channel.py`)));
  return source?.includes(STABLE_BY_DEFAULT) ? 'stable' : 'main';
}
