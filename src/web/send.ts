import type { Request, Response } from 'express';
import { gzipPieces } from '../exposition/gzip.js';
import { collectGarbageWhenQuiet } from '../system/quiet-gc.js';

export function sendBody(request: Request, response: Response, type: string, pieces: Buffer[]): void {
  response.setHeader('Content-Type', type).setHeader('Vary', 'Accept-Encoding').setHeader('Cache-Control', 'no-store');
  if (request.acceptsEncodings('gzip')) response.setHeader('Content-Encoding', 'gzip').end(gzipPieces(pieces));
  else response.end(Buffer.concat(pieces));
  collectGarbageWhenQuiet();
}

export function sendText(response: Response, status: number, text: string): void {
  response.status(status).type('text/plain').setHeader('X-Content-Type-Options', 'nosniff').send(`${text}\n`);
}
