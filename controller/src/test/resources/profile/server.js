// Ends at once unless its own options came through, whole and first.
if (!process.env.NODE_OPTIONS.startsWith(process.env.WANTED)) process.exit(3);

function burnQuota() {
  let sum = 0;
  for (let i = 0; i < 2e6; i++) sum += Math.sqrt(i);
  return sum;
}

if (process.env.BUSY) setInterval(burnQuota, 10);
require('http').createServer((request, response) => response.end(`${burnQuota()}`)).listen(process.env.PORT ?? 8080);
