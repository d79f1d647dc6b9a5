// A small shop: a login, a cheap item page and a dear search. It needs no packages.
// With REDIS_HOST set, sessions live in Redis; otherwise in this process.
const crypto = require('node:crypto');
const http = require('node:http');
const net = require('node:net');
const readline = require('node:readline');

const password = process.env.SHOP_PASSWORD ?? 'demo';
const items = Array.from({ length: 20000 }, (_, id) => ({
  id,
  name: crypto.createHash('sha1').update(String(id)).digest('base64url'),
  price: (id * 7919) % 10000,
}));

// Redis answers SADD and SISMEMBER with one line each, in order.
function redisSet(host) {
  const socket = net.connect({ host, port: 6379, noDelay: true });
  const waiting = [];
  readline.createInterface({ input: socket }).on('line', (line) => waiting.shift()(line === ':1'));
  const ask = (...words) => new Promise((resolve) => {
    waiting.push(resolve);
    socket.write(`*${words.length}\r\n${words.map((word) => `$${Buffer.byteLength(word)}\r\n${word}\r\n`).join('')}`);
  });
  return { add: (token) => ask('SADD', 'sessions', token), has: (token) => ask('SISMEMBER', 'sessions', token) };
}
const sessions = process.env.REDIS_HOST ? redisSet(process.env.REDIS_HOST) : new Set();

async function login(request) {
  let body = '';
  for await (const chunk of request) body += chunk;
  if (JSON.parse(body).password !== password) return [401, { error: 'wrong password' }];
  const token = crypto.randomUUID();
  await sessions.add(token);
  return [200, { token }];
}

function search(text) {
  const found = items.filter((item) => item.name.toLowerCase().includes(text));
  return [200, found.sort((a, b) => a.price - b.price).slice(0, 500)];
}

async function route(request) {
  const url = new URL(request.url, 'http://shop');
  if (url.pathname === '/health') return [200, 'ok'];
  if (url.pathname === '/login' && request.method === 'POST') return login(request);
  if (url.pathname === '/search') return search(url.searchParams.get('q') ?? 'a');
  if (!(await sessions.has((request.headers.authorization ?? '').replace('Bearer ', '')))) return [401, { error: 'log in' }];
  const item = items[/^\/items\/(\d+)$/.exec(url.pathname)?.[1]];
  return item ? [200, item] : [404, { error: 'no such item' }];
}

http.createServer(async (request, response) => {
  const [status, body] = await route(request).catch((error) => [400, { error: error.message }]);
  response.writeHead(status, { 'Content-Type': 'application/json' });
  response.end(JSON.stringify(body));
}).listen(process.env.PORT ?? 8080, process.env.HOST);
