# The Node shop under its own k6 script. It needs node and k6 on PATH.
# Look for: the requests under the script's names, and whether the quota is the cause of their tail.
name: own-service-k6
target:
  command: node server.js
  env: {HOST: 127.0.0.1}
  ready: /health
limits:
  cpus: [0.25, 1]
load:
  k6: shop.k6.js
repetitions: 1
