# The same service in a container, with its sessions in Redis. Both images are pulled if they are not local.
# Look for: start-up is throttled too, and Redis, outside the quota, adds no CPU time to a request.
name: own-service-docker
target:
  image: node:22-slim
  command: node /app/server.js
  mounts: ['./server.js:/app/server.js:ro']
  port: 8080
  env: {REDIS_HOST: redis}
  ready: /health
  services:
    redis: {image: 'redis:7', port: 6379}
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
