// The container's health check. It asks both ways, since --web.config.file may have turned TLS on.
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';

const port = process.env.HERMES_EXPORTER_WEB_LISTEN_ADDRESS.split(':').at(-1);
const request = { host: '127.0.0.1', port, path: '/-/healthy', rejectUnauthorized: false };
const answers = await Promise.allSettled([http, https].map((client) => once(client.get(request), 'response')));
process.exit(answers.some(({ value }) => value?.[0].statusCode === 200) ? 0 : 1);
