export const UIDS = { fleet: 'hermes-fleet', profile: 'hermes-profile' };

export interface Link {
  title: string;
  url: string;
  targetBlank?: boolean;
}

const carried = (variable: string): string => `\${${variable}:queryparam}`;
const fromRow = (label: string): string => `var-${label}=\${__data.fields.${label}:percentencode}`;

/** It leaves the profile behind: the fleet is about all of them, and the other dashboard about one. */
export function dashboardUrl(uid: string): string {
  return `/d/${uid}?${['datasource', 'job', 'instance', 'root'].map(carried).join('&')}`;
}

const parameters = [...['datasource', 'job'].map(carried), ...['instance', 'root', 'profile'].map(fromRow)];

export const PROFILE_LINK: Link = {
  title: 'Open this profile',
  url: `/d/${UIDS.profile}?${parameters.join('&')}&\${__url_time_range}`,
};

/** The exporter serves its runbooks, and `instance` is its address. */
export const RUNBOOK_LINK: Link = {
  title: 'Open the runbook',
  url: 'http://${__data.fields.instance}/runbooks#${__data.fields.anchor}',
  targetBlank: true,
};
