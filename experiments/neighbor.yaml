# A busy batch process beside the API, inside the same limits. Look at p99 from nice 0 to nice 10, first on a shared
# core and then under a quota. Nice decides who runs first; it does not stop the neighbor from spending the quota.
name: neighbor
target:
  burn: 10ms
  threads: 4
  neighbor:
    threads: 2
    nice: [0, 10]
limits:
  - {cpuset: 0}
  - {cpus: 1}
load:
  rate: 20
  duration: 15s
  warmup: 3s
repetitions: 1
