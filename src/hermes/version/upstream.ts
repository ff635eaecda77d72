import { Failure } from '../../system/failure.js';
import { nowSeconds } from '../../system/time.js';
import { getFromGitHub, latestReleaseTag, type UpstreamOptions } from './github.js';

const REPOSITORY = 'NousResearch/hermes-agent';

export interface UpstreamAnswer {
  commit: string;
  channel: 'main' | 'stable';
  /** The branch or tag that the commit was compared with. */
  target: string;
  behind: number;
  checkedAt: number;
  etag: string | undefined;
}

/** Asks GitHub how far main, or on the stable channel the latest release, is ahead of the installed commit. */
export async function askUpstream(
  commit: string,
  last: UpstreamAnswer | undefined,
  options: UpstreamOptions,
  channel: UpstreamAnswer['channel'] = 'main',
): Promise<UpstreamAnswer> {
  const target = channel === 'stable' ? await latestReleaseTag(REPOSITORY, options) : 'main';
  const known = last?.commit === commit && last.target === target ? last : undefined;
  const { body, etag } = await getFromGitHub(
    {
      // Every page has the count, and only the first has the changed files with their patches.
      path: `repos/${REPOSITORY}/compare/${commit}...${encodeURIComponent(target)}?per_page=1&page=2`,
      notFound: 'upstream does not have the installed commit; it may be a local one',
      etag: known?.etag,
    },
    options,
  );
  const behind = body ? body.ahead_by : known?.behind;
  if (typeof behind !== 'number' || !Number.isInteger(behind) || behind < 0)
    throw new Failure('upstream', 'GitHub answered with no count');
  return { commit, channel, target, behind, checkedAt: nowSeconds(), etag };
}
