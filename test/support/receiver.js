import { once } from 'node:events';
import http from 'node:http';
import { onTestFinished } from 'vitest';

/** Takes a notifier's messages and heartbeats. While `status` is not 200 it keeps none. */
export async function startReceiver() {
  const receiver = { status: 200, messages: [], beats: 0, refused: 0 };
  const server = http.createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    if (request.method === 'GET') receiver.beats++;
    else if (receiver.status === 200) receiver.messages.push(JSON.parse(body));
    else receiver.refused++;
    response.writeHead(request.method === 'GET' ? 200 : receiver.status).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  receiver.url = `http://127.0.0.1:${server.address().port}/canary-token`;
  receiver.flags = ['--notify.url', receiver.url, '--notify.heartbeat-url', receiver.url];
  receiver.news = () =>
    receiver.messages.flatMap(({ findings }) =>
      findings.map(({ news, alert, profile }) => `${news} ${alert} ${profile}`),
    );
  return receiver;
}
