import { gzipSync } from 'node:zlib';
import type { Request, Response } from 'express';

export function sendBody(request: Request, response: Response, type: string, body: string): void {
  response.setHeader('Content-Type', type).setHeader('Vary', 'Accept-Encoding').setHeader('Cache-Control', 'no-store');
  if (request.acceptsEncodings('gzip'))
    response.setHeader('Content-Encoding', 'gzip').end(gzipSync(body, { level: 1 }));
  else response.end(body);
}

export function sendText(response: Response, status: number, text: string): void {
  response.status(status).type('text/plain').setHeader('X-Content-Type-Options', 'nosniff').send(`${text}\n`);
}
