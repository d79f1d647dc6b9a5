function sweepCache() {
  let sum = 0;
  for (let i = 0; i < 10000000; i++) sum = Math.imul(sum ^ i, 31);
  return sum;
}

console.log('ready');
setInterval(sweepCache, 1);
