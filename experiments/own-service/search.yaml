# What CPU limit does the Node shop need for a p99 under 80 ms? It needs node on PATH, and takes two to five minutes.
# Look for: how little of the answer is used on average.
name: own-service-search
target:
  command: node server.js
  env: {HOST: 127.0.0.1}
  ready: /health
load:
  rate: 150
  warmup: 5s
  duration: 10s
  requests:
    - {name: health, path: /health, weight: 3}
    - {name: search, path: '/search?q=a'}
goals: [p99 < 80ms]
search:
  for: cpus
