# The shop on PHP-FPM behind nginx, both inside the limit.
# Look for: nginx uses little CPU, yet is frozen with the workers.
name: php
target:
  command: ./start
  env: {MAX_CHILDREN: 4}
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
