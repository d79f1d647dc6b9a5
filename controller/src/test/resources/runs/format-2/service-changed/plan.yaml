# The shop on Go's net/http.
# Look for: the collector runs on every processor that GOMAXPROCS allows, whatever the quota.
name: go
target:
  command: ../../../.services/go/server
  env: {GOMAXPROCS: 2, EXTRA_WORK_PERCENT: 0}
  ready: /health
limits:
  cpus: [0.35, 0.45, 1, none]
load:
  rate: 100
  arrivals: poisson
  warmup: 5s
  duration: 30s
  values:
    id: 0..48999
    word: [oak, steel, lamp, chair, clock]
  requests:
    - {name: items, path: '/items/{{id}}', weight: 8}
    - {name: search, path: '/search?q={{word}}', weight: 1}
    - {name: login, method: POST, path: /login, body: {user: 'user{{id}}', password: demo}, weight: 1}
