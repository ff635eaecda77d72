// Stands in for a pager in the compose stack: it prints what Alertmanager delivers.
import http from 'node:http';
import { json } from 'node:stream/consumers';

http
  .createServer(async (request, response) => {
    try {
      for (const { status, labels, annotations } of (await json(request)).alerts)
        console.log(`${labels.severity} ${status} ${labels.alertname}: ${annotations.description}`);
    } catch {
      response.statusCode = 400;
    }
    response.end();
  })
  .listen(process.argv[2], '127.0.0.1');
