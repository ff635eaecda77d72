// Stands in for a pager: it prints what Alertmanager delivers. Usage: node print-alerts.mjs [PORT [HOST]]
import http from 'node:http';
import { json } from 'node:stream/consumers';

const [port = 5001, host = '127.0.0.1'] = process.argv.slice(2);

http
  .createServer(async (request, response) => {
    try {
      const { alerts } = await json(request);
      for (const { status, labels, annotations } of request.url === '/heartbeat' ? [] : alerts)
        console.log(`${labels.severity} ${status} ${labels.alertname}: ${annotations.description}`);
    } catch {
      response.statusCode = 400;
    }
    response.end();
  })
  .listen(port, host);
