# The shop on Node.
# Look for: the event loop is one thread, but hashes and the collector run on others, under the same quota.
name: node
target:
  command: node server.js
  env: {UV_THREADPOOL_SIZE: 4, EXTRA_WORK_PERCENT: 0}
  ready: /health
limits:
  cpus: [0.35, 0.45, 1, none]
load:
  rate: 100
  arrivals: poisson
  warmup: auto
  duration: 30s
  values:
    id: 0..48999
    word: [oak, steel, lamp, chair, clock]
  requests:
    - {name: items, path: '/items/{{id}}', weight: 8}
    - {name: search, path: '/search?q={{word}}', weight: 1}
    - {name: login, method: POST, path: /login, body: {user: 'user{{id}}', password: demo}, weight: 1}
