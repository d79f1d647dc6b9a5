# How long the Spring Boot shop takes to get ready, and to get warm, against its CPUs.
# Look for: the limit that serves its traffic is far too small to start with, and startup_cpus mends that.
# Run it with its database: experiments/services/spring/with-postgres ./throttlelab run experiments/services/spring/startup.yaml
name: spring-startup
target:
  command: ./start
  env:
    JAVA_TOOL_OPTIONS: -XX:+UseG1GC -XX:ActiveProcessorCount=2 -Xmx256m
    POOL_SIZE: 10
    EXTRA_WORK_PERCENT: 0
  ready: /health
limits:
  - {cpus: [0.5, 1, 2]}
  - {cpus: 0.5, startup_cpus: 2}
load:
  rate: 200
  warmup: auto
  max_warmup: 6m
  duration: 10s
  values:
    id: 0..48999
    word: [oak, steel, lamp, chair, clock]
  requests:
    - {name: items, path: '/items/{{id}}', weight: 8}
    - {name: search, path: '/search?q={{word}}', weight: 1}
repetitions: 1
goals: [startup < 6s]
