# A pool of 4 against a pool of 64, at three quarters of one quota. More threads bring no more CPU: look at p99, and
# at the involuntary switches of threads that take turns where they could have queued.
name: threads
target:
  burn: 10ms
  threads: [4, 64]
limits:
  cpus: 0.5
load:
  rate: 35
  duration: 35s
  warmup: 5s
repetitions: 1
