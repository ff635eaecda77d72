import { startHttpServer } from './monitoring.js';

/** Stands in for GitHub on 127.0.0.1. `answer` gives [status, headers, body], or nothing to leave a request hanging. */
export async function mockGitHub(answer) {
  const requests = [];
  const address = await startHttpServer((request, response) => {
    requests.push(request);
    const [status, headers, body] = answer(request) ?? [];
    if (status) response.writeHead(status, headers).end(JSON.stringify(body));
  });
  return { requests, url: `http://${address}/api/v3` };
}

export const COMPARISON = [200, { etag: '"one"' }, { status: 'diverged', ahead_by: 123, behind_by: 2 }];
export const release = (tag) => [200, {}, { tag_name: tag }];
