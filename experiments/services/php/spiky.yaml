# Spiky traffic for the shop, without a limit. bench/replay-example runs it to have nginx write access.log.gz.
name: php-spiky
target:
  command: ./start
  env: {MAX_CHILDREN: 4}
  ready: /health
load:
  stages:
    - {rate: 50, for: 12s}
    - {rate: 300, for: 3s}
    - {rate: 50, for: 14s}
    - {to: 250, for: 5s}
    - {to: 50, for: 5s}
    - {rate: 50, for: 9s}
    - {rate: 350, for: 2s}
    - {rate: 50, for: 10s}
  warmup: 0s
  values:
    id: 0..48999
    word: [oak, steel, lamp, chair, clock]
  requests:
    - {name: items, path: '/items/{{id}}', weight: 88}
    - {name: search, path: '/search?q={{word}}', weight: 10}
    - {name: missing, path: /favicon.ico, expect: 404, weight: 2}
repetitions: 1
