import { startHttpServer } from './monitoring.js';

/** Stand-ins for the services that reach a phone. Each refuses what its docs say that it refuses, in its own words. */

const characters = (text) => [...text].length;
const isText = (text, limit) => typeof text === 'string' && text !== '' && characters(text) <= limit;

/** Each has the rest of its URL, and turns a request into what the phone shows, or into a status and an answer. */
const SERVICES = {
  ntfy: [
    '/canary-topic',
    ({ path, raw, headers }) => {
      if (path !== '/canary-topic' || !/^[1-5]$/.test(headers.priority)) return [400, { error: 'invalid request' }];
      if (Buffer.byteLength(raw) > 4096) return [400, { error: 'invalid request: attachments not allowed' }];
      const title = headers.title.replace(/^=\?UTF-8\?B\?(.*)\?=$/, (_, text) => Buffer.from(text, 'base64'));
      return { title, text: raw, isLoud: headers.priority > 2, isUrgent: headers.priority > 3 };
    },
  ],
  telegram: [
    '/bot123:canary-token/sendMessage?chat_id=-42&message_thread_id=7',
    ({ path, json }) => {
      if (path !== '/bot123:canary-token/sendMessage') return [404, { ok: false, description: 'Not Found' }];
      if (json.chat_id !== '-42' || json.parse_mode)
        return [400, { ok: false, description: 'Bad Request: chat not found' }];
      if (!isText(json.text, 4096)) return [400, { ok: false, description: 'Bad Request: message is too long' }];
      return { text: json.text, isLoud: !json.disable_notification };
    },
  ],
  discord: [
    '/api/webhooks/99/canary-token',
    ({ query, json }) => {
      if (!isText(json.content, 2000)) return [400, { message: 'Invalid Form Body', code: 50_035 }];
      if (query.wait !== 'true' || json.allowed_mentions?.parse.length !== 0) return [500, { message: 'unsafe' }];
      return { text: json.content, isLoud: !(json.flags & 4096) };
    },
  ],
  slack: [
    '/services/T0/B0/canary-token',
    ({ json }) =>
      isText(json.text, 4000) && !/[<>]|&(?!amp;|lt;|gt;)/.test(json.text)
        ? { text: json.text }
        : [400, 'invalid_payload'],
  ],
  gotify: [
    '/message?token=canary-token',
    ({ path, query, json }) => {
      if (path !== '/message' || query.token !== 'canary-token')
        return [401, { errorDescription: 'you need to provide a valid access token' }];
      if (!isText(json.message, Infinity)) return [400, { errorDescription: "Field 'message' is required" }];
      return { title: json.title, text: json.message, isLoud: json.priority > 3, isUrgent: json.priority > 7 };
    },
  ],
  pushover: [
    '/1/messages.json?token=canary-token&user=canary-user',
    ({ path, json }) => {
      if (path !== '/1/messages.json' || json.token !== 'canary-token' || json.user !== 'canary-user')
        return [400, { errors: ['application token is invalid'] }];
      if (!isText(json.message, 1024) || !isText(json.title, 250) || json.priority > 1)
        return [400, { errors: ['message is too long'] }];
      return { title: json.title, text: json.message, isLoud: json.priority >= 0, isUrgent: json.priority > 0 };
    },
  ],
};

export const SERVICE_NAMES = Object.keys(SERVICES);

/** `answer` may be set to a function that refuses a request in the service's place, as [status, body, headers]. */
export async function startService(name) {
  const [rest, take] = SERVICES[name];
  const service = { name, shown: [], requests: 0 };
  const address = await startHttpServer(async (request, response) => {
    const raw = Buffer.concat(await request.toArray()).toString();
    const { pathname: path, searchParams } = new URL(request.url, 'http://127.0.0.1');
    const json = request.headers['content-type'] === 'application/json' ? JSON.parse(raw) : {};
    const given = { path, query: Object.fromEntries(searchParams), raw, json, headers: request.headers };
    const outcome = service.answer?.(given) ?? take(given);
    service.requests++;
    if (!Array.isArray(outcome)) service.shown.push(outcome);
    const [status, body, headers] = Array.isArray(outcome) ? outcome : [200, {}];
    response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  return Object.assign(service, { address, flags: ['--notify.url', `${name}+http://${address}${rest}`] });
}
