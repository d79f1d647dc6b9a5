// Writes to everything that it can, and answers with what is there then.
const fs = require('fs');
const files = ['/named/log', '/shared/log', '/file.txt', '/seeded/log', '/outside/log', '/bound/log'];
files.forEach(file => fs.appendFileSync(file, 'started;'));
const seen = [...files, '/shared-again/log'].map(file => fs.readFileSync(file, 'utf8').replace('\n', ''));
const { uid, mode } = fs.statSync('/shared/log');
seen.push(uid, (mode & 0o777).toString(8), process.env.PRICE, fs.readFileSync('/run/secrets/token').length);
if (process.env.FAIL) {
  console.log('cannot log in with', process.env.PASSWORD, fs.readFileSync('/run/secrets/token', 'utf8'));
  process.exit(7);
}
require('net').connect(6379, process.env.CACHE, () =>
  require('http').createServer((request, response) => setTimeout(() => response.end(seen.join('|')), 200)).listen(8080));
