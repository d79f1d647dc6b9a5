# A Node service with a login and a mix of requests, as a process in a cgroup. It needs node on PATH.
# Look for: the cheap item requests share the tail of the dear searches, since a freeze stops them all.
name: own-service
target:
  command: node server.js
  env: {HOST: 127.0.0.1}
  ready: /health
limits:
  cpus: [0.25, 1]
load:
  rate: 100
  warmup: 5s
  duration: 20s
  setup:
    - {method: POST, path: /login, body: {password: demo}, capture: {token: /token}}
  values:
    id: 0..19999
    letter: [a, e, k, q, x]
  requests:
    - {name: item, path: '/items/{{id}}', headers: {Authorization: 'Bearer {{token}}'}, weight: 3}
    - {name: search, path: '/search?q={{letter}}'}
repetitions: 1
