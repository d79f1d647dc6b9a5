// Answers every request after half a second, like a service that waits for a database.
require('node:http')
  .createServer((request, response) => setTimeout(() => response.end('ok'), 500))
  .listen(process.env.PORT, '127.0.0.1');
