# The shop on Spring Boot, with PostgreSQL outside the limit. The run script beside this folder starts the database.
# Look for: the compiler's and collector's threads share the quota with requests, and start-up is throttled most.
name: spring
target:
  command: ./start
  env:
    JAVA_TOOL_OPTIONS: -XX:+UseG1GC -XX:ActiveProcessorCount=2 -Xmx256m
    POOL_SIZE: 10
    EXTRA_WORK_PERCENT: 0
  ready: /health
limits:
  cpus: [0.4, 0.5, 1, none]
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
