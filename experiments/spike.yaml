# A service that needs about 0.25 CPUs on average, but 0.75 during a spike of three seconds.
# Look for: limits well above the mean use still miss the goal, and the spike's backlog outlasts the spike.
name: spike
target:
  burn: 5ms
limits:
  cpus: [0.4, 0.6, 1.2]
load:
  stages:
    - {rate: 30, for: 8s}
    - {rate: 150, for: 3s}
    - {rate: 30, for: 9s}
repetitions: 1
goals:
  - p99 < 100ms
