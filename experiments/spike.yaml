# A service that takes 5 ms of CPU per request, at 30 requests per second with a spike to 150.
# The mean rate needs a quarter of a CPU. How much does the spike need, and how long does its backlog last?
target:
  burn: 5ms
limits:
  cpus: [0.4, 0.6, 1.2]
load:
  stages:
    - {rate: 30, for: 8s}
    - {rate: 150, for: 3s}
    - {rate: 30, for: 9s}
repetitions: 2
goals:
  - p99 < 100ms
