name: service
target:
  command: node server.js
  env: {HOST: 127.0.0.1}
  ready: /health
limits:
  cpus: [0.1, 1]
load:
  rate: 30
  warmup: 1s
  duration: 3s
  setup:
    - {method: POST, path: /login, body: {password: demo}, capture: {token: /token}}
  values:
    id: 0..24999 # A fifth of these items do not exist.
    letter: [a, e, k, q, x]
  requests:
    - {name: item, path: '/items/{{id}}', headers: {Authorization: 'Bearer {{token}}'}, weight: 3}
    - {name: search, path: '/search?q={{letter}}'}
repetitions: 2
goals: [p99 < 100ms, errors < 1%]
