# The limit multiplies the p99 of json, and leaves the p99 of all requests near that of sleep.
target: {command: python3 service.py}
limits: {cpus: 0.3}
load:
  rate: 50
  arrivals: poisson
  warmup: 1s
  duration: 12s
  requests:
    - {name: json, path: /, weight: 7}
    - {name: hash, path: /work/25, weight: 1}
    - {name: sleep, path: /sleep/300, weight: 2}
repetitions: 1
