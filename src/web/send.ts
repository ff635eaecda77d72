import type { IncomingMessage, ServerResponse } from 'node:http';
import { gzipSync } from 'node:zlib';
import Negotiator from 'negotiator';

export function sendBody(
  request: IncomingMessage,
  response: ServerResponse,
  type: string,
  body: string | Buffer,
): void {
  response.setHeader('Content-Type', type).setHeader('Vary', 'Accept-Encoding').setHeader('Cache-Control', 'no-store');
  if (new Negotiator(request).encoding(['gzip']))
    response.setHeader('Content-Encoding', 'gzip').end(gzipSync(body, { level: 1 }));
  else response.end(body);
}

export function sendText(
  response: ServerResponse,
  status: number,
  text: string,
  headers: Record<string, string> = {},
): void {
  response.setHeaders(new Map(Object.entries(headers))).statusCode = status;
  response.setHeader('Content-Type', 'text/plain; charset=utf-8').setHeader('X-Content-Type-Options', 'nosniff');
  response.end(`${text}\n`);
}
